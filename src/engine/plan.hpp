#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/bound_step.hpp"
#include "job/job.hpp"

namespace headrace::engine {

/// A job's graph: which steps stream together, and in what order those subjobs run. Steps and subjobs are known by
/// their index.
struct Plan {
  struct Link {
    size_t step;
    size_t output;
    std::string name;  ///< As it was written.
  };

  struct Step {
    std::unique_ptr<BoundStep> bound;  ///< As far as it can be before the run. Null if its type is unknown.
    std::vector<Link> links;
    size_t subjob = 0;
  };

  struct Subjob {
    std::vector<size_t> steps;     ///< Each after those that feed it; sources in the order in which they are read.
    std::vector<size_t> after;     ///< All of these must have succeeded.
    std::vector<size_t> on_error;  ///< One of these must have failed.
    std::vector<size_t> awaits;    ///< It needs what these publish.
    std::vector<size_t> heeds;     ///< Those, and the ones whose variables it has a default for.
    std::optional<size_t> loop;    ///< The loop in whose passes it runs.
    std::vector<size_t> body;      ///< Of a loop: the subjobs of one pass, in order.
  };

  std::vector<Step> steps;  ///< As in the job.
  std::vector<Subjob> subjobs;
  std::vector<size_t> top;           ///< The subjobs outside all loops, in order.
  std::vector<Diagnostic> problems;  ///< If there are any, the rest may be incomplete.

  [[nodiscard]] const std::string& name_of(size_t subjob) const;
  [[nodiscard]] bool is_loop(size_t subjob) const;
  /// Whether `later` starts only once `earlier` has ended: because of links alone, or also after a failure or because
  /// of a variable.
  [[nodiscard]] bool precedes(size_t earlier, size_t later, bool by_success) const;
};

/// Checks all that can be checked without opening anything. The plan refers to `job`.
Plan make_plan(const job::Job& job);

/// Moves sources, where needed, into the order in which unions list them. Throws Error if no order suits all.
void order_sources(Plan& plan);

/// Places subjobs in their loops and orders them. Throws Error on a cycle.
void order_subjobs(Plan& plan);

/// Adds a problem for each cache that could be read before it is filled.
void check_caches(Plan& plan);

}  // namespace headrace::engine
