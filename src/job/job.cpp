#include "job/job.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "job/forms.hpp"
#include "job/units.hpp"

namespace headrace::job {
namespace {

constexpr uintmax_t kMaxFileBytes = 16 << 20;
constexpr size_t kMaxSteps = 2000;

const Value& expect_map(const Value& value, std::string_view what) {
  if (!value.is_map() && !value.is_null()) throw Error(concat(what, " must be a map from names"), {}, value.where);
  return value;
}

std::vector<std::string> keys_of(const Value& map) {
  std::vector<std::string> keys;
  for (const auto& entry : map.entries) keys.push_back(entry.key);
  return keys;
}

/// Variables stay in the parts that steps use, since those may name what earlier steps publish.
Header read_header(const Value& document, const Variables& variables) {
  if (!document.is_map()) throw Error("this is not a job file", "a job is a map with the key steps", document.where);
  if (const Value& version = document["version"]; version.is_scalar() && version.as_integer() > kFormatVersion) {
    throw Error(concat("this file has format version ", version.text, ", and needs a newer Headrace"), {},
                version.where);
  }
  Header header;
  Options options;
  header.declare(options);
  for (const auto& entry : document.entries) {
    Option& option = options.at(entry.key, "a job", entry.where);
    const bool later = option.type == Option::Type::kAny || entry.key == "description";
    option.set(later ? entry.value : substitute(entry.value, Role::kPlain, variables));
  }
  return header;
}

/// Later definitions replace earlier ones, so a job's own schema is its local copy of a repository's.
void gather(const Header& header, const Location& where, std::vector<std::string> trail, Job& job) {
  for (const auto& named : header.include) {
    const std::string path = std::filesystem::weakly_canonical(named);
    if (std::ranges::contains(trail, path)) throw Error(concat(named, " includes itself"), {}, where);
    if (std::ranges::contains(job.includes, path)) continue;
    if (!std::filesystem::exists(path)) throw Error(concat("cannot include ", named, ": no such file"), {}, where);
    job.includes.push_back(path);
    const Value document = read_document(path);
    const Header included = read_header(document, job.variables());
    if (!included.steps.is_null() || !included.params.is_null()) {
      throw Error("an included file holds only schemas and connections", "to run another job, use a run_job step",
                  document.where);
    }
    trail.push_back(path);
    gather(included, document["include"].where, trail, job);
    trail.pop_back();
  }
  for (const auto& entry : expect_map(header.schemas, "schemas").entries) job.schemas.set(entry.key, entry.value);
  for (const auto& entry : expect_map(header.connections, "connections").entries) {
    job.connections.set(entry.key, entry.value);
  }
}

void read_params(const Value& declared, const Value& given, Job& job) {
  job.params = given;
  for (const auto& entry : expect_map(declared, "params").entries) {
    if (given.find(entry.key) == nullptr && !entry.value.is_null()) {
      job.params.set(entry.key, substitute(entry.value, Role::kPlain, job.variables()));
    } else if (entry.value.is_list() || entry.value.is_map()) {
      job.params.set(entry.key, entry.value.is_list() ? as_list(given[entry.key]) : as_map(given[entry.key]));
    }
  }
}

/// A misspelt parameter would otherwise leave the default in force without a word.
void refuse_unused_params(const Value& document, const Overrides& overrides, const Job& job) {
  if (overrides.params.entries.empty()) return;
  std::vector<std::string> known = keys_of(document["params"]);
  const std::string text =
      to_json(document) + to_json(job.document()["connections"]) + to_json(job.schemas) + to_json(overrides.settings);
  for (const auto& entry : overrides.params.entries) {
    const bool used = text.contains(concat("${", entry.key, '}')) || text.contains(concat("${", entry.key, ":-"));
    if (!used && !std::ranges::contains(known, entry.key)) {
      throw Error("the job has no parameter " + quote(entry.key), did_you_mean(entry.key, known), {job.path});
    }
  }
}

void read_steps(const Value& steps, Job& job) {
  if (expect_map(steps, "steps").entries.empty()) throw Error("the job has no steps", {}, {job.path});
  if (steps.entries.size() > kMaxSteps) throw Error(concat("a job has at most ", kMaxSteps, " steps"), {}, steps.where);
  for (const auto& entry : steps.entries) {
    if (entry.key.empty() || entry.key.find_first_of(".,/${}") != std::string::npos) {
      throw Error(concat(quote(entry.key), " cannot name a step"), "use letters, digits, _ and -", entry.where);
    }
    if (!entry.value.is_map()) {
      throw Error(concat("step ", entry.key, " must be a map of options"), "begin with {type: ...}", entry.where);
    }
    job.steps.push_back({entry.key, entry.value, entry.where});
  }
}

void apply_settings(const Overrides& overrides, const Value& steps, Job& job) {
  for (const auto& entry : overrides.settings.entries) {
    const size_t dot = entry.key.find('.');
    if (dot == std::string::npos) throw Error(concat("expected STEP.OPTION, found ", quote(entry.key)));
    const std::string name = entry.key.substr(0, dot);
    const auto step = std::ranges::find(job.steps, name, &StepDefinition::name);
    if (step == job.steps.end()) {
      throw Error(concat("cannot set ", entry.key, ": the job has no step ", quote(name)),
                  did_you_mean(name, keys_of(steps)), {job.path});
    }
    std::string option = entry.key.substr(dot + 1);
    std::ranges::replace(option, '-', '_');
    Value value = entry.value;
    relocate(value, {job.path});
    step->options.set(option, std::move(value));
    if (overrides.literal) step->literal.insert(option);
  }
}

}  // namespace

void Header::declare(Options& options) {
  options.add("version", version, "The version of the job-file format.").at_least(1);
  options.add("name", name, "The job's name in reports and history. Default: the file's name.");
  options.add("description", description, "What the job is for.");
  options.add("include", include, "Repository files whose schemas and connections the job uses.").as(Role::kPath);
  options.add("params", params, "Parameters and their defaults.");
  options.add("connections", connections, "Named connections: a URL, or a map of connection options.");
  options.add("schemas", schemas, "Named schemas: field names and their CQL types, in order.");
  options.add("steps", steps, "The steps, by name.");
  options.add("memory_limit", memory_limit, "Past this, caches, SQL and sorts spill to disk.");
  options.add("layout", layout, "Where the designer draws each step.");
}

Variables Job::variables() const {
  return {[this](const std::string& key) {
            const Value* found = params.find(key);
            return found != nullptr ? std::optional(*found) : std::nullopt;
          },
          keys_of(params)};
}

Value Job::document() const {
  Value document = Value::map({{"version", Value::integer(kFormatVersion)}, {"name", Value::string(name)}});
  if (memory_limit.count != Header().memory_limit.count) {
    document.set("memory_limit", Value::string(bytes_text(memory_limit)));
  }
  if (!params.entries.empty()) document.set("params", escape_variables(params));
  if (!connections.entries.empty()) document.set("connections", connections);
  if (!schemas.entries.empty()) document.set("schemas", schemas);
  Value all = Value::map();
  for (const auto& step : steps) {
    Value options = step.options;
    for (const auto& option : step.literal) options.set(option, escape_variables(options[option]));
    all.entries.push_back({step.name, std::move(options)});
  }
  return document.set("steps", std::move(all));
}

Value read_document(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw system_error("cannot read " + path);
  if (std::filesystem::is_directory(path)) throw Error(path + " is a folder, not a job file");
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size && size > kMaxFileBytes) {
    throw Error("a job file holds at most 16 MiB", {}, {path});
  }
  Value document = parse_yaml({std::istreambuf_iterator<char>(file), {}}, path);
  document.where.file = path;
  return document;
}

Job make_job(const Value& document, const std::string& path, const Overrides& overrides) {
  Job job{.path = path, .declared_params = document["params"]};
  read_params(document["params"], overrides.params, job);
  const Header header = read_header(document, job.variables());
  job.name = header.name.empty() ? std::filesystem::path(path).stem().string() : header.name;
  job.memory_limit = header.memory_limit;
  gather(header, document["include"].where, {}, job);
  read_steps(header.steps, job);
  apply_settings(overrides, header.steps, job);
  refuse_unused_params(document, overrides, job);
  return job;
}

}  // namespace headrace::job
