#include "job/secrets.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <ranges>

#include "job/forms.hpp"
#include "job/job.hpp"

namespace headrace::job {
namespace {

constexpr int kMostNestedJobs = 3;

std::string placeholder(std::string_view option) { return concat("${env.", Secrets::variable_for(option), '}'); }

void drop_password(std::string& url, size_t authority) {
  const std::string_view rest = std::string_view(url).substr(authority);
  const size_t end = end_of_login(rest);
  const size_t colon = rest.find(':');
  if (end != std::string::npos && colon < end) url.erase(authority + colon, end - colon);
}

/// Whether whatever follows a colon is a port, or part of an IPv6 address.
bool could_be_hosts(std::string_view text) {
  if (text.contains('[')) return text.starts_with('[') || text.contains(",[");
  for (size_t colon = 0; (colon = text.find(':', colon)) != std::string::npos;) {
    const std::string_view rest = text.substr(++colon);
    const std::string_view port = rest.substr(0, rest.find(','));
    if (port.empty() || (port.find_first_not_of("0123456789") != std::string::npos && !port.starts_with("${")))
      return false;
    if (port.starts_with("${")) colon += port.size();
  }
  return true;
}

/// An `&` that starts no option belongs to the secret, and should have been escaped.
size_t end_of_secret(const std::string& url, size_t from) {
  while ((from = url.find('&', from + 1)) != std::string::npos) {
    const size_t after_name = url.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-", from + 1);
    if (after_name != std::string::npos && url[after_name] == '=') break;
  }
  return from;
}

/// As in `CREATE ROLE a WITH PASSWORD = 'x'`.
void hide_role_passwords(std::string& text) {
  const std::string lower = boost::to_lower_copy(text);
  const size_t role = std::min(
      {lower.find("create role"), lower.find("alter role"), lower.find("create user"), lower.find("alter user")});
  for (size_t word = lower.size(); role < word && (word = lower.rfind("password", word - 1)) != std::string::npos;) {
    const size_t opening = lower.find_first_not_of(" \t\r\n=", word + std::string_view("password").size());
    if (word < role || opening == std::string::npos || lower[opening] != '\'') continue;
    size_t closing = lower.find('\'', opening + 1);
    while (closing != std::string::npos && lower[closing + 1] == '\'') closing = lower.find('\'', closing + 2);
    text.replace(opening + 1, closing - opening - 1, placeholder("role_password"));
  }
}

size_t mentions(const std::string& text, const std::string& param) {
  size_t count = 0;
  for (const auto& form : {concat("${", param, '}'), concat("${", param, ":-")}) {
    for (size_t at = 0; (at = text.find(form, at)) != std::string::npos; ++at) ++count;
  }
  return count;
}

}  // namespace

size_t end_of_login(std::string_view url) {
  size_t end = std::string::npos;
  for (size_t at = 0; (at = url.find('@', end + 1)) != std::string::npos; end = at) {
    const std::string_view before = url.substr(end + 1, at - end - 1);
    const bool in_option = before.find('=', before.find('?')) != std::string::npos;
    if (in_option && could_be_hosts(before.substr(0, before.find_first_of("/?")))) break;
  }
  return end;
}

std::string Secrets::variable_for(std::string_view option) {
  std::string name = concat("HEADRACE_", option);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::isalnum(c) ? std::toupper(c) : '_'; });
  return name;
}

bool Secrets::is_secret(std::string_view option) const {
  std::string name(option.substr(option.rfind('.') + 1));  // It may be STEP.OPTION.
  std::ranges::replace(name, '-', '_');
  return options_.contains(name);
}

std::string Secrets::hide(std::string text) const {
  hide_role_passwords(text);
  // A map that was given as one text, such as `{url: ..., password: x}`, is cut off at its first secret.
  for (const auto& option : options_) {
    const size_t key = text.find(option);
    const size_t mark = key == std::string::npos ? key : text.find_first_not_of("\"' ", key + option.size());
    const bool in_map = text.ends_with('}') && text.find('{') < key && !text.starts_with("${");
    if (in_map && mark != std::string::npos && text[mark] == ':') {
      text.replace(mark + 1, std::string::npos, concat(" \"", placeholder(option), "\"}"));
    }
  }
  const size_t scheme = text.find("://");
  if (scheme == std::string::npos) return text;
  drop_password(text, scheme + 3);
  for (size_t at = scheme; (at = text.find_first_of("?&", at)) != std::string::npos;) {
    const size_t equals = text.find('=', ++at);
    if (equals == std::string::npos) break;
    if (const auto option = text.substr(at, equals - at); is_secret(option)) {
      text.replace(equals + 1, end_of_secret(text, equals) - equals - 1, placeholder(option));
    }
  }
  return text;
}

Value Secrets::hide(Value value) const {
  value.text = hide(std::move(value.text));
  for (auto& item : value.items) item = hide(std::move(item));
  for (auto& entry : value.entries) {
    const std::string& text = entry.value.text;
    const bool from_environment = text.starts_with("${env.") && text.find_first_of(":}") == text.size() - 1;
    const bool secret = is_secret(entry.key) && entry.value.is_scalar() && !from_environment;
    entry.value = secret ? Value::string(placeholder(entry.key)) : hide(std::move(entry.value));
  }
  return value;
}

/// What a `run_job` step gives to the secret parameters of its job, with its variables.
std::string Secrets::handed_to_secrets(const Job& job, const Value& step, int depth) const {
  std::string handed;
  if (step["type"].text != "run_job" || step["params"].is_null() || depth >= kMostNestedJobs) return handed;
  try {
    const Value params = as_map(step["params"]);
    const Value path = substitute(step["job"], Role::kPlain, job.variables());
    const Job child = load_job(resolve_path(path.text, step["job"].where), {.params = params});
    for (const std::string& param : secret_params(child, depth + 1)) handed += to_json(params[param]);
  } catch (const Error&) {  // Only the run can tell which job it is, or the run will say what is wrong with it.
    return {};
  }
  return handed;
}

std::set<std::string> Secrets::secret_params(const Job& job, int depth) const {
  const Value written = job.document().set("params", job.declared_params);
  const std::string before = to_json(written);
  const std::string after = to_json(hide(written));
  std::string in_secrets;
  for (const StepDefinition& step : job.steps) in_secrets += handed_to_secrets(job, step.options, depth);

  std::set<std::string> secret;
  // A default can use only the parameters above it, so going upwards follows every chain.
  for (const auto& param : job.params.entries | std::views::reverse) {
    const std::string& name = param.key;
    const bool is_login = before.contains(concat("://${", name, "}@")) && param.value.text.contains(':');
    if (is_secret(name) || is_login || mentions(after, name) < mentions(before, name) ||
        mentions(in_secrets, name) > 0) {
      secret.insert(name);
      in_secrets += to_json(job.declared_params[name]);
    }
  }
  return secret;
}

Value Secrets::hide_job(const Job& job) const {
  const Value document = job.document();
  Value hidden = hide(document);
  for (const auto& param : secret_params(job)) {
    hidden.find("params")->set(param, Value::string(concat("${env.", variable_for(param), ":-}")));
  }
  // A schema's keys are field names, and one of them may well be `password`.
  if (const Value* schemas = document.find("schemas")) hidden.set("schemas", *schemas);
  for (const auto& step : document["steps"].entries) {
    if (const Value* schema = step.value.find("schema")) hidden.find("steps")->find(step.key)->set("schema", *schema);
  }
  return hidden;
}

}  // namespace headrace::job
