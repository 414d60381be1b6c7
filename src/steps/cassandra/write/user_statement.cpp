#include "steps/cassandra/write/user_statement.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"

namespace headrace::steps {
namespace {

using Tokens = std::span<const CqlToken>;

bool opens(const CqlToken& token) { return token.is("(") || token.is("[") || token.is("{"); }
bool closes(const CqlToken& token) { return token.is(")") || token.is("]") || token.is("}"); }

/// Cuts at each `separator` outside brackets, up to a bracket that closes the whole or an IF.
std::vector<Tokens> split(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> parts;
  size_t first = 0;
  size_t i = 0;
  for (int depth = 0; i < tokens.size() && !tokens[i].is("if"); ++i) {
    if (opens(tokens[i])) ++depth;
    if (closes(tokens[i]) && --depth < 0) break;
    if (depth > 0 || !tokens[i].is(separator)) continue;
    parts.push_back(tokens.subspan(first, i - first));
    first = i + 1;
  }
  parts.push_back(tokens.subspan(first, i - first));
  return parts;
}

bool makes_uuid(const CqlToken& function) {
  return std::ranges::any_of(std::array{"now", "uuid", "currenttimeuuid", "current_timeuuid"},
                             [&](const char* name) { return function.is(name); });
}

bool reads_clock(const CqlToken& function) { return function.name().starts_with("current"); }

}  // namespace

UserStatement::UserStatement(std::string text) : text_(std::move(text)), tokens_(cql_tokens(text_)) { read_terms(); }

void UserStatement::read_terms() {
  const auto after = [&](size_t index) { return Tokens(tokens_).subspan(std::min(index + 1, tokens_.size())); };
  if (starts_with("insert")) {
    const size_t values = std::ranges::adjacent_find(tokens_,
                                                     [](const CqlToken& before, const CqlToken& token) {
                                                       return before.is(")") && token.is("values");
                                                     }) -
                          tokens_.begin();
    const auto columns = split(after(position("(")), ",");
    const auto terms = split(after(values + 2), ",");
    for (size_t i = 0; i < std::min(columns.size(), terms.size()); ++i) {
      if (columns[i].size() == 1) terms_[columns[i].front().name()] = terms[i];
    }
  } else if (starts_with("update") || is_delete()) {
    for (const Tokens relation : split(after(position("where")), "and")) {
      if (relation.size() > 2 && relation[1].is("=")) terms_[relation[0].name()] = relation.subspan(2);
    }
  }
}

size_t UserStatement::position(std::string_view word) const {
  return std::ranges::find_if(tokens_, [&](const CqlToken& token) { return token.is(word); }) - tokens_.begin();
}

bool UserStatement::is_write() const {
  return starts_with("insert") || starts_with("update") || is_delete() || is_batch();
}

bool UserStatement::has_timestamp() const {
  bool in_using = false;
  for (size_t i = 0; i + 1 < tokens_.size(); ++i) {
    const CqlToken& token = tokens_[i];
    in_using = token.is("using") || (in_using && !token.is("set") && !token.is("where"));
    if (in_using && (token.is("using") || token.is("and")) && tokens_[i + 1].is("timestamp")) return true;
  }
  return false;
}

bool UserStatement::mentions(const std::string& column) const {
  return std::ranges::any_of(tokens_, [&](const CqlToken& token) { return token.name() == column; });
}

bool UserStatement::edits_in_place(const std::optional<std::string>& column) const {
  for (size_t i = 1; i + 1 < tokens_.size(); ++i) {
    const std::string name = tokens_[i].name();
    if (name.empty() || (column && name != *column)) continue;
    if (tokens_[i - 1].is("+") || tokens_[i + 1].is("+") || tokens_[i + 1].is("[")) return true;
    // `c = c - 1` and `c -= 1` do a list no harm the second time, but a column that is not known may be a counter.
    const bool subtracts = tokens_[i + 1].is("-") && ((i > 1 && tokens_[i - 2].name() == name) ||
                                                      (i + 2 < tokens_.size() && tokens_[i + 2].is("=")));
    if (subtracts && !column) return true;
  }
  return false;
}

std::optional<std::string> UserStatement::why_not_repeatable(const cluster::Table* table) const {
  if (is_conditional()) return "the statement has a condition";
  for (size_t i = 0; i + 2 < tokens_.size(); ++i) {
    if (tokens_[i + 1].is("(") && tokens_[i + 2].is(")") && (makes_uuid(tokens_[i]) || reads_clock(tokens_[i]))) {
      return concat("the statement calls ", tokens_[i].text, "()");
    }
  }
  if (table == nullptr) {
    if (edits_in_place({}) || has_timestamp()) return "the statement may change a counter or lengthen a list";
    return {};
  }
  if (table->has_counters() && !is_delete()) return "the statement changes counters";
  for (const cluster::Column& column : table->columns) {
    // A list that is set twice at one timestamp keeps both sets of elements.
    const bool set_at_given_time = has_timestamp() && !is_delete() && (mentions(column.name) || has("json"));
    if (column.is_unfrozen_list() && (edits_in_place(column.name) || set_at_given_time)) {
      return concat("the statement would change the list ", column.name, " again");
    }
  }
  return {};
}

std::optional<std::string> UserStatement::marker_of(const std::string& column) const {
  const auto found = terms_.find(column);
  if (found == terms_.end()) return {};
  const Term term = found->second;
  if (term.size() == 1 && term[0].is("?")) return column;
  if (term.size() == 2 && term[0].is(":")) return term[1].name();
  return {};
}

bool UserStatement::generates(const std::string& column) const {
  const auto found = terms_.find(column);
  return found != terms_.end() && found->second.size() == 3 && makes_uuid(found->second[0]) && found->second[1].is("(");
}

std::string UserStatement::with_timestamp_marker() const {
  const size_t next = position(starts_with("update") ? "set" : "where");
  std::string text = text_;
  return text.insert(next < tokens_.size() ? tokens_[next].text.data() - text_.data() : text.size(),
                     has("using") ? " AND TIMESTAMP ? " : " USING TIMESTAMP ? ");
}

}  // namespace headrace::steps
