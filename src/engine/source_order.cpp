#include <algorithm>
#include <map>
#include <set>

#include "engine/plan.hpp"

namespace headrace::engine {
namespace {

using Steps = std::set<size_t>;

/// For each source, those that some union lists before it, and one such union.
struct Demands {
  std::map<size_t, Steps> earlier;
  std::map<size_t, size_t> by_union;
};

Demands demands_of(const Plan& plan, const Plan::Subjob& subjob) {
  Demands demands;
  std::map<size_t, Steps> sources;
  for (const size_t step : subjob.steps) {
    const Plan::Step& planned = plan.steps[step];
    Steps& own = sources[step];
    if (planned.links.empty()) own.insert(step);
    Steps latest;
    for (const Plan::Link& link : planned.links) {
      // A source that feeds several links takes the place of the first.
      Steps fresh;
      std::ranges::set_difference(sources[link.step], own, std::inserter(fresh, fresh.end()));
      own.insert(fresh.begin(), fresh.end());
      if (fresh.empty() || planned.bound->type.separate_inputs) continue;
      for (const size_t source : latest.empty() ? Steps() : fresh) {
        demands.earlier[source].insert(latest.begin(), latest.end());
        demands.by_union[source] = step;
      }
      latest = std::move(fresh);
    }
  }
  return demands;
}

}  // namespace

void order_sources(Plan& plan) {
  for (Plan::Subjob& subjob : plan.subjobs) {
    Demands demands = demands_of(plan, subjob);
    std::vector<size_t> waiting = std::exchange(subjob.steps, {});
    Steps placed;
    const auto is_ready = [&](size_t step) {
      const auto is_placed = [&](size_t other) { return placed.contains(other); };
      return std::ranges::all_of(plan.steps[step].links, is_placed, &Plan::Link::step) &&
             std::ranges::all_of(demands.earlier[step], is_placed);
    };
    while (!waiting.empty()) {
      const auto next = std::ranges::find_if(waiting, is_ready);
      if (next == waiting.end()) {
        const BoundStep& joining = *plan.steps[demands.by_union.at(waiting.front())].bound;
        throw Error({"this union and another list their sources in opposite orders, and each is read only once",
                     "list them in one order, or read one of them again in a step of its own",
                     joining.location_of("from"), joining.definition.name, "from"});
      }
      placed.insert(subjob.steps.emplace_back(*next));
      waiting.erase(next);
    }
  }
}

}  // namespace headrace::engine
