#pragma once

#include <set>
#include <string>
#include <string_view>

#include "job/value.hpp"

namespace headrace::job {

struct Job;

/// In what follows a URL's `://`, the place of the `@` that ends the user and password, or npos. A password may hold
/// any character unescaped, so it runs to the last `@` that is not in an option's value.
size_t end_of_login(std::string_view url);

/// Takes the secrets out of what is printed or stored. What is left still runs, once the environment supplies them.
class Secrets {
 public:
  /// `options` are the names of all options that are declared secret.
  explicit Secrets(std::set<std::string> options) : options_(std::move(options)) {}

  [[nodiscard]] bool is_secret(std::string_view option) const;

  /// The text without the password of a URL in it, and with a variable for each secret option of that URL.
  [[nodiscard]] std::string hide(std::string text) const;
  /// The same for every text of a value, and a variable for the value of each secret key.
  [[nodiscard]] Value hide(Value value) const;
  /// The job as a document, in which a parameter that feeds a secret is a secret too.
  [[nodiscard]] Value hide_job(const Job& job) const;
  /// The parameters that feed a secret: directly, through another parameter, or in a job that this one runs.
  [[nodiscard]] std::set<std::string> secret_params(const Job& job, int depth = 0) const;

  /// `HEADRACE_PASSWORD` for `password`.
  static std::string variable_for(std::string_view option);

 private:
  [[nodiscard]] std::string handed_to_secrets(const Job& job, const Value& step, int depth) const;

  std::set<std::string> options_;
};

}  // namespace headrace::job
