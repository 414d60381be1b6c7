#include "engine/plan.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "engine/published.hpp"

namespace headrace::engine {
namespace {

const StepType& type_of(const job::Job& job, const job::StepDefinition& definition) {
  const job::Value type = job::substitute(definition.options["type"], job::Role::kPlain, job.variables());
  if (const StepType* found = find_step_type(type.text)) return *found;
  std::vector<std::string> names;
  for (const auto& each : step_types()) names.push_back(each.name);
  const std::string hint = did_you_mean(type.text, names);
  const std::string message =
      type.is_null() ? concat("step ", definition.name, " has no type") : "there is no step type " + quote(type.text);
  throw Error(message, hint.empty() ? "the types are " + join(names) : hint,
              type.is_null() ? definition.where : type.where);
}

class Planner {
 public:
  explicit Planner(const job::Job& job) : job_(job) {
    for (const auto& definition : job.steps) {
      index_[definition.name] = names_.size();
      names_.push_back(definition.name);
    }
  }

  Plan make() && {
    plan_.steps.resize(job_.steps.size());
    for_each_step([&](size_t step) {
      const auto& definition = job_.steps[step];
      plan_.steps[step].bound =
          std::make_unique<BoundStep>(job_, definition, type_of(job_, definition), nullptr, plan_.problems);
    });
    for_each_step([&](size_t step) { link_rows(step); });
    if (plan_.problems.empty()) form_subjobs();
    if (plan_.problems.empty()) attempt({}, [&] { order_sources(plan_); });
    if (plan_.problems.empty()) for_each_step([&](size_t step) { link_triggers(step); });
    if (plan_.problems.empty()) attempt({}, [&] { order_subjobs(plan_); });
    if (plan_.problems.empty()) check_caches(plan_);
    return std::move(plan_);
  }

 private:
  void attempt(const std::string& step, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      plan_.problems.push_back(error.diagnostic());
      if (!step.empty()) plan_.problems.back().step = step;
    }
  }

  void for_each_step(const std::function<void(size_t)>& work) {
    for (size_t step = 0; step < names_.size(); ++step) attempt(names_[step], [&] { work(step); });
  }

  [[nodiscard]] Error fault(size_t step, const std::string& option, std::string message, std::string hint = {}) const {
    return Error({std::move(message), std::move(hint), plan_.steps[step].bound->location_of(option), {}, option});
  }

  [[nodiscard]] size_t find_step(const std::string& name, size_t user, const std::string& option) const {
    const auto found = index_.find(name);
    if (found == index_.end()) throw fault(user, option, "there is no step " + quote(name), did_you_mean(name, names_));
    return found->second;
  }

  void link_rows(size_t step) {
    if (!plan_.steps[step].bound) return;
    for (const auto& name : plan_.steps[step].bound->common.from) {
      const size_t dot = name.find('.');
      const size_t feeder = find_step(name.substr(0, dot), step, "from");
      if (!plan_.steps[feeder].bound) continue;
      const auto& outputs = plan_.steps[feeder].bound->type.outputs;
      const std::string wanted = dot == std::string::npos ? "" : name.substr(dot + 1);
      const auto output = std::ranges::find_if(outputs, [&](const OutputType& each) {
        return wanted.empty() ? each.kind == OutputType::Kind::kRows : each.name == wanted;
      });
      if (output == outputs.end()) {
        std::vector<std::string> offered;
        for (const auto& each : outputs) offered.push_back(names_[feeder] + (each.name.empty() ? "" : "." + each.name));
        const std::string lack = wanted.empty() ? " passes no rows on" : " has no output " + quote(wanted);
        throw fault(step, "from", concat("step ", names_[feeder], lack),
                    offered.empty() ? "link it with after or iterate" : "its outputs are " + join(offered));
      }
      plan_.steps[step].links.push_back({feeder, static_cast<size_t>(output - outputs.begin()), name});
    }
  }

  void form_subjobs() {
    std::vector<size_t> leader(names_.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto lead = [&](size_t step) {
      while (leader[step] != step) step = leader[step] = leader[leader[step]];
      return step;
    };
    std::vector<bool> feeds(names_.size());
    for (size_t step = 0; step < names_.size(); ++step) {
      for (const auto& link : plan_.steps[step].links) {
        feeds[link.step] = true;
        const size_t a = lead(step);
        const size_t b = lead(link.step);
        leader[std::max(a, b)] = std::min(a, b);
      }
    }
    for (size_t step = 0; step < names_.size(); ++step) {
      if (lead(step) == step) plan_.subjobs.emplace_back();
      plan_.steps[step].subjob = lead(step) == step ? plan_.subjobs.size() - 1 : plan_.steps[lead(step)].subjob;
    }
    std::vector<Visit> visits(names_.size());
    attempt({}, [&] {
      for (const bool feeding : {false, true}) {
        for (size_t step = 0; step < names_.size(); ++step) {
          if (feeds[step] == feeding) place(step, visits);
        }
      }
    });
  }

  enum class Visit : uint8_t { kNot, kUnderWay, kDone };

  void place(size_t step, std::vector<Visit>& visits) {
    if (visits[step] == Visit::kDone) return;
    if (visits[step] == Visit::kUnderWay) {
      throw fault(step, "from", concat("the row links form a cycle through step ", names_[step]));
    }
    visits[step] = Visit::kUnderWay;
    for (const auto& link : plan_.steps[step].links) place(link.step, visits);
    visits[step] = Visit::kDone;
    plan_.subjobs[plan_.steps[step].subjob].steps.push_back(step);
  }

  void link_triggers(size_t step) {
    const BoundStep& bound = *plan_.steps[step].bound;
    Plan::Subjob& subjob = plan_.subjobs[plan_.steps[step].subjob];
    const auto other_subjob = [&](const std::string& name, const std::string& option) {
      const size_t other = plan_.steps[find_step(name, step, option)].subjob;
      if (other != plan_.steps[step].subjob) return other;
      throw fault(step, option, concat("step ", names_[step], " cannot wait for ", name, ": that would be a cycle"),
                  "steps joined by row links are one subjob, and run together");
    };
    for (const auto& name : bound.common.after) subjob.after.push_back(other_subjob(name, "after"));
    for (const auto& name : bound.common.on_error) subjob.on_error.push_back(other_subjob(name, "on_error"));
    if (const auto& name = bound.common.iterate; !name.empty()) {
      const size_t loop = other_subjob(name, "iterate");
      if (!plan_.is_loop(loop)) throw fault(step, "iterate", concat("step ", name, " is not a loop"));
      if (subjob.loop && subjob.loop != loop) {
        throw fault(step, "iterate", "this subjob already runs in loop " + plan_.name_of(*subjob.loop),
                    "to nest loops, give the inner loop iterate");
      }
      subjob.loop = loop;
    }
    for (const auto& reference : bound.awaited) {
      const std::string name = Published::step_named_by(reference, names_);
      if (!reference.has_default) subjob.awaits.push_back(other_subjob(name, {}));
      subjob.heeds.push_back(plan_.steps[index_.at(name)].subjob);
    }
  }

  const job::Job& job_;
  std::vector<std::string> names_;
  std::map<std::string, size_t> index_;
  Plan plan_;
};

}  // namespace

const std::string& Plan::name_of(size_t subjob) const {
  return steps[subjobs[subjob].steps.front()].bound->definition.name;
}

bool Plan::is_loop(size_t subjob) const {
  return steps[subjobs[subjob].steps.front()].bound->type.role == StepType::Role::kLoop;
}

Plan make_plan(const job::Job& job) { return Planner(job).make(); }

}  // namespace headrace::engine
