#include "cli/command_line.hpp"

#include "base/text.hpp"
#include "launch/declared.hpp"

namespace headrace::cli {
namespace {

std::string shell_variable(std::string_view name) { return concat("\"$", job::Secrets::variable_for(name), '"'); }

/// The `${env.NAME}` that stands for a URL's secret option becomes the shell's own variable.
std::string without_secrets(const std::string& text) {
  std::string hidden = launch::secrets().hide(text);
  if (hidden == text) return shell_word(text);
  std::string word;
  for (size_t start = 0; (start = hidden.find("${env.")) != std::string::npos;) {
    const size_t end = hidden.find('}', start);
    word += concat(shell_word(hidden.substr(0, start)), "\"$", hidden.substr(start + 6, end - start - 6), '"');
    hidden.erase(0, end == std::string::npos ? end : end + 1);
  }
  return hidden.empty() ? word : word + shell_word(hidden);
}

/// `NAME=VALUE` or `STEP.OPTION=VALUE`.
std::string assignment(const std::string& text, const std::set<std::string>& secret_params) {
  const std::string key = text.substr(0, text.find('='));
  const std::string name = key.substr(key.find('.') + 1);
  if (key.size() == text.size()) return without_secrets(text);
  if (secret_params.contains(key) || launch::secrets().is_secret(name)) {
    return shell_word(key + '=') + shell_variable(name);
  }
  return without_secrets(text);
}

}  // namespace

std::string command_line(const Invocation& invocation, const std::set<std::string>& secret_params) {
  std::string line = "headrace " + invocation.command;
  std::string flag;  // The one before, if this word may be its value.
  for (std::string word : invocation.words) {
    if (word == "--resume") continue;
    line += ' ';
    const bool is_flag = word.starts_with("--") && !launch::secrets().is_secret(flag);
    if (is_flag) {
      const size_t equals = word.find('=');
      flag = word.substr(2, equals - 2);
      line += shell_word(word.substr(0, equals));
      if (equals == std::string::npos) continue;
      line += '=';
      word.erase(0, equals + 1);
    }
    if (launch::secrets().is_secret(flag)) {
      line += shell_variable(flag);
    } else {
      line += flag == "param" || flag == "set" ? assignment(word, secret_params) : without_secrets(word);
    }
    flag.clear();
  }
  return line;
}

}  // namespace headrace::cli
