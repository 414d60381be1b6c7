#include "steps/cassandra/cql_text.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "base/error.hpp"

namespace headrace::steps {
namespace {

char lower(char letter) { return static_cast<char>(std::tolower(static_cast<unsigned char>(letter))); }

bool in_word(char letter) { return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0; }

/// The length of what `rest` starts with, up to and including the `closer` that follows its `opener_size` characters.
size_t enclosed(std::string_view rest, size_t opener_size, std::string_view closer) {
  const size_t end = rest.find(closer, opener_size);
  if (end != std::string_view::npos) return end + closer.size();
  // What follows may be a password.
  const auto lines = std::ranges::count(rest.substr(0, rest.find_last_not_of(" \r\n")), '\n');
  throw Error(
      concat("the closing ", closer, " is missing for what opens ",
             lines == 0 ? "on the last line" : concat(lines, lines == 1 ? " line" : " lines", " above the last")));
}

/// Inside quotes, a doubled quote stands for itself.
size_t quoted(std::string_view rest) {
  size_t size = 0;
  do {
    size = enclosed(rest, size + 1, rest.substr(0, 1));
  } while (size < rest.size() && rest[size] == rest.front());
  return size;
}

bool is_open_batch(std::span<const CqlToken> statement) {
  if (statement.empty() || !statement.front().is("begin")) return false;
  return statement.size() < 3 || !statement[statement.size() - 2].is("apply") || !statement.back().is("batch");
}

}  // namespace

bool CqlToken::is(std::string_view word) const { return std::ranges::equal(text, word, {}, lower); }

std::string CqlToken::name() const {
  std::string name;
  if (kind == Kind::kWord) {
    for (const char letter : text) name += lower(letter);
  } else if (kind == Kind::kQuotedName) {
    for (size_t i = 1; i + 1 < text.size(); i += text[i] == '"' ? 2 : 1) name += text[i];
  }
  return name;
}

std::vector<CqlToken> cql_tokens(std::string_view cql) {
  std::vector<CqlToken> tokens;
  const auto take = [&](CqlToken::Kind kind, size_t size) {
    tokens.push_back({kind, cql.substr(0, size)});
    cql.remove_prefix(size);
  };
  while (!cql.empty()) {
    if (std::isspace(static_cast<unsigned char>(cql.front())) != 0) {
      cql.remove_prefix(1);
    } else if (cql.starts_with("--") || cql.starts_with("//")) {
      cql.remove_prefix(std::min(cql.find_first_of("\r\n"), cql.size()));
    } else if (cql.starts_with("/*")) {
      cql.remove_prefix(enclosed(cql, 2, "*/"));
    } else if (cql.starts_with("$$")) {
      take(CqlToken::Kind::kString, enclosed(cql, 2, "$$"));
    } else if (cql.front() == '\'') {
      take(CqlToken::Kind::kString, quoted(cql));
    } else if (cql.front() == '"') {
      take(CqlToken::Kind::kQuotedName, quoted(cql));
    } else if (in_word(cql.front())) {
      take(CqlToken::Kind::kWord, std::ranges::find_if_not(cql, in_word) - cql.begin());
    } else {
      take(CqlToken::Kind::kSymbol, 1);
    }
  }
  return tokens;
}

std::vector<std::string> split_script(std::string_view script) {
  if (script.starts_with("\xEF\xBB\xBF")) script.remove_prefix(3);
  const std::vector<CqlToken> tokens = cql_tokens(script);
  std::vector<std::string> statements;
  size_t first = 0;
  for (size_t end = 0; end <= tokens.size(); ++end) {
    if (end < tokens.size() && !tokens[end].is(";")) continue;
    const auto statement = std::span(tokens).subspan(first, end - first);
    if (is_open_batch(statement)) {
      if (end == tokens.size()) throw Error("a BEGIN BATCH has no APPLY BATCH");
      continue;
    }
    if (!statement.empty()) statements.emplace_back(statement.front().text.begin(), statement.back().text.end());
    first = end + 1;
  }
  return statements;
}

}  // namespace headrace::steps
