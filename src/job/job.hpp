#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "job/options.hpp"
#include "job/variables.hpp"

namespace headrace::job {

inline constexpr int kFormatVersion = 1;

/// The keys at the top of a job file.
struct Header {
  int64_t version = kFormatVersion;
  std::string name;
  std::string description;
  std::vector<std::string> include;
  Value params;
  Value connections;
  Value schemas;
  Value steps;
  Bytes memory_limit{int64_t{1} << 30};
  Value layout;

  void declare(Options& options);
};

struct StepDefinition {
  std::string name;
  Value options;  ///< A map, with variables not yet replaced.
  Location where;
  std::set<std::string> literal;  ///< Options that came from data, in which `${` means nothing.
};

/// What a caller changes in a job.
struct Overrides {
  Value params;
  Value settings;        ///< `STEP.OPTION` to value.
  bool literal = false;  ///< The settings came from data.
};

struct Job {
  std::string name;
  std::string path;       ///< Empty if a command built the job.
  Value params;           ///< With their final values. A declared one that has no value is absent.
  Value declared_params;  ///< As the file has them, with their variables.
  Value connections;      ///< Its own, and those it includes.
  Value schemas;
  std::vector<StepDefinition> steps;
  Bytes memory_limit;
  std::vector<std::string> includes;  ///< Every file that it includes, directly or not.

  /// The parameters alone.
  [[nodiscard]] Variables variables() const;
  /// The job as one document that needs no other file.
  [[nodiscard]] Value document() const;
};

/// Reads a job file, or a repository file, as YAML. Throws Error.
Value read_document(const std::string& path);

/// Checks the outline of a document, reads what it includes and applies the overrides. Throws Error.
Job make_job(const Value& document, const std::string& path, const Overrides& overrides = {});

inline Job load_job(const std::string& path, const Overrides& overrides = {}) {
  return make_job(read_document(path), path, overrides);
}

}  // namespace headrace::job
