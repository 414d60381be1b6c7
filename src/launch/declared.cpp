#include "launch/declared.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "cql/token.hpp"
#include "engine/common_options.hpp"
#include "steps/cassandra/connection.hpp"

namespace headrace::launch {
namespace {

struct Names {
  std::set<std::string> secret;
  std::set<std::string> tuning;
  std::set<std::string> connection;
};

const Names& names() {
  static const Names kNames = [] {
    Names found;
    const auto add = [&](const job::Options& options) {
      for (const auto& option : options.all()) {
        if (option.is_secret) found.secret.insert(option.name);
        if (option.is_tuning) found.tuning.insert(option.name);
        if (option.role == job::Role::kConnection) found.connection.insert(option.name);
      }
    };
    for (const auto& type : engine::step_types()) {
      const auto step = type.make();
      engine::CommonOptions common;
      job::Options options;
      common.declare(options, type);
      step->declare(options);
      add(options);
    }
    steps::Connection connection;
    job::Options options;
    connection.declare(options);
    add(options);
    return found;
  }();
  return kNames;
}

/// Leaves out the options of a step or connection that do not decide the result. Keys deeper down are the user's own.
void reduce(job::Value& options) {
  std::erase_if(options.entries, [](const job::Value::Entry& entry) {
    return names().secret.contains(entry.key) || names().tuning.contains(entry.key);
  });
  for (auto& entry : options.entries) {
    if (names().connection.contains(entry.key)) reduce(entry.value);
  }
  // A connection with nothing but its URL is that URL.
  if (options.entries.size() == 1 && options.entries.front().key == "url") options = job::Value(options["url"]);
}

void quote_all(job::Value& value) {
  value.quoted = true;
  for (auto& entry : value.entries) quote_all(entry.value);
}

std::string essence_of(const job::Value& document) {
  job::Value reduced = secrets().hide(document);
  for (auto& part : reduced.entries) {
    if (part.key != "steps" && part.key != "connections") continue;
    for (auto& named : part.value.entries) reduce(named.value);
  }
  quote_all(reduced);
  return to_json(reduced);
}

}  // namespace

const job::Secrets& secrets() {
  static const job::Secrets kSecrets(names().secret);
  return kSecrets;
}

std::string digest(const job::Value& document) {
  return std::to_string(static_cast<uint64_t>(cql::token_of(essence_of(document))));
}

job::Value environment_used_by(const job::Value& document) {
  constexpr std::string_view kOpening = "${env.";
  const std::string text = essence_of(document);
  job::Value used = job::Value::map();
  for (size_t at = 0; (at = text.find(kOpening, at)) != std::string::npos;) {
    at += kOpening.size();
    const std::string name = text.substr(at, text.find_first_of(":}", at) - at);
    const char* value = std::getenv(name.c_str());
    // The program's own names stand for the secrets that were taken out.
    if (value != nullptr && !name.starts_with("HEADRACE_")) used.set(name, job::Value::string(value));
  }
  return used;
}

}  // namespace headrace::launch
