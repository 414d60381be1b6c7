#include "engine/sharing.hpp"

#include <algorithm>

namespace headrace::engine {
namespace {

bool any_step(const Plan& plan, const std::vector<size_t>& steps, bool (*wanted)(const BoundStep&)) {
  return std::ranges::any_of(steps, [&](size_t step) { return wanted(*plan.steps[step].bound); });
}

/// A subjob without rows is only one-time work, which is over before any player starts.
bool has_rows(const Plan& plan, size_t subjob) {
  return any_step(plan, plan.subjobs[subjob].steps,
                  [](const BoundStep& step) { return step.type.role == StepType::Role::kSource; });
}

bool is_shared(const Plan& plan, size_t subjob) {
  return has_rows(plan, subjob) && !runs_whole(plan, plan.subjobs[subjob].steps);
}

/// A table that only the run can name may be any.
std::string table_of(const BoundStep& step) { return step.complete ? step.traits.table : kAnyTable; }

/// Whether one of the two may change what the other reads or writes.
bool order_matters(const BoundStep& earlier, const BoundStep& later) {
  const std::string first = table_of(earlier);
  const std::string second = table_of(later);
  if (first.empty()) return earlier.traits.lasting;  // Any later step may read its file.
  const bool same = first == second || first == kAnyTable || second == kAnyTable;
  return same && !second.empty() && (earlier.traits.lasting || later.traits.lasting);
}

void check_step(const Plan& plan, const Plan::Step& step, const Player& player) {
  const BoundStep& bound = *step.bound;
  const std::string& name = bound.definition.name;
  const auto refuse = [&](const std::string& option, const std::string& why, const std::string& hint) {
    throw Error({"players cannot share this job: " + why, hint, bound.location_of(option), name, option});
  };
  const std::string two_jobs = "cut the job in two there, and run one after the other";
  const Plan::Subjob& subjob = plan.subjobs[step.subjob];
  const bool whole = runs_whole(plan, subjob.steps);
  if (!whole && !bound.traits.why_whole.empty()) refuse({}, bound.traits.why_whole, "run it in one process");
  if (!whole && !bound.traits.fills.empty()) {
    refuse({}, "each player needs the whole cache, and would write all of this subjob's rows",
           "fill the cache in a subjob that writes nothing else");
  }
  if (!bound.traits.one_time.empty() && player.phase == Phase::kAll) {
    refuse(bound.traits.one_time,
           concat("each player would do the ", bound.traits.one_time, " of step ", name, ", while others write"),
           "run it once with --phase prepare, and then each player with --phase rows");
  }
  if (subjob.loop && bound.traits.lasting && is_shared(plan, step.subjob)) {
    refuse({}, concat("step ", name, " writes in a loop, and the players' passes would not keep in step"),
           "give file_input a glob in place of a loop over files, or run each pass as a job of its own");
  }
  for (const size_t other : subjob.heeds) {
    if (!is_shared(plan, other)) continue;
    refuse({}, concat("step ", name, " uses what the subjob of ", plan.name_of(other), " publishes, of one share only"),
           two_jobs);
  }
  for (const Plan::Step& earlier : plan.steps) {
    if (!order_matters(*earlier.bound, bound) || !has_rows(plan, earlier.subjob)) continue;
    if (!plan.precedes(earlier.subjob, step.subjob, false)) continue;
    refuse("after",
           concat("step ", name, " must wait for ", earlier.bound->definition.name,
                  ", and no player knows when the others are past that"),
           two_jobs);
  }
}

}  // namespace

bool runs_whole(const Plan& plan, const std::vector<size_t>& steps) {
  return any_step(plan, steps, [](const BoundStep& step) { return !step.traits.fills.empty(); }) &&
         !any_step(plan, steps, [](const BoundStep& step) { return step.traits.lasting; });
}

std::vector<Diagnostic> sharing_problems(const Plan& plan, const Player& player) {
  if (player.is_alone()) return {};
  try {
    for (const Plan::Step& step : plan.steps) check_step(plan, step, player);
  } catch (const Error& error) {
    return {error.diagnostic()};
  }
  return {};
}

}  // namespace headrace::engine
