#include "job/statement_text.hpp"

namespace headrace::job {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool is_word_character(char c) { return kLetters.contains(c); }

std::string doubled(std::string_view text, std::string_view marks) {
  std::string out;
  for (const char c : text) out.append(marks.contains(c) ? 2 : 1, c);
  return out;
}

bool is_uuid(std::string_view text) {
  if (text.size() != 36) return false;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool dash = i == 8 || i == 13 || i == 18 || i == 23;
    if (dash ? text[i] != '-' : std::isxdigit(static_cast<unsigned char>(text[i])) == 0) return false;
  }
  return true;
}

/// SQL would round a number with an exponent or very many digits, which is as likely to be an id.
bool stands_bare(const std::string& text, bool in_cql) {
  constexpr size_t kMostDigits = 38;
  if (text == "true" || text == "false" || (in_cql && is_uuid(text))) return true;
  const bool is_number = to_json(Value::plain(text)).front() != '"';
  return is_number && (in_cql || (text.size() <= kMostDigits && text.find_first_of("eE") == std::string::npos));
}

}  // namespace

size_t StatementText::take(std::string_view words) {
  const size_t length = place_ == Place::kCode ? open(words) : close(words);
  text_ += words.substr(0, length);
  return length;
}

size_t StatementText::open(std::string_view words) {
  const auto enter = [&](Place place, std::string_view closer, size_t length) {
    place_ = place;
    closer_ = closer;
    return length;
  };
  const bool after_word = !text_.empty() && is_word_character(text_.back());
  if (words[0] == '\'') return enter(Place::kString, "'", 1);
  if (words[0] == '"') return enter(Place::kName, "\"", 1);
  if (!cql_ && !after_word && (words.starts_with("e'") || words.starts_with("E'"))) {
    return enter(Place::kEscapeString, "'", 2);
  }
  if (words.starts_with("--") || (cql_ && words.starts_with("//"))) return enter(Place::kLineComment, "\n", 2);
  if (words.starts_with("/*")) {
    comment_depth_ = 1;
    return enter(Place::kBlockComment, "*/", 2);
  }
  if (words[0] == '$' && (cql_ || !after_word)) {  // SQL's dollar quotes may carry a tag: $tag$...$tag$.
    const size_t end = cql_ ? 1 : words.find_first_not_of(kLetters, 1);
    if (end < words.size() && words[end] == '$') return enter(Place::kDollarString, words.substr(0, end + 1), end + 1);
  }
  return 1;
}

size_t StatementText::close(std::string_view words) {
  if (place_ == Place::kEscapeString && (words.starts_with('\\') || words.starts_with("''"))) {
    return std::min<size_t>(2, words.size());
  }
  if (place_ == Place::kBlockComment && !cql_ && words.starts_with("/*")) {  // SQL's comments nest.
    ++comment_depth_;
    return 2;
  }
  if (!words.starts_with(closer_) && !(place_ == Place::kLineComment && words[0] == '\r')) return 1;
  if (place_ != Place::kBlockComment || --comment_depth_ == 0) place_ = Place::kCode;
  return closer_.size();
}

void StatementText::add(const Value& value) {
  switch (place_) {
    case Place::kCode:
      return add_literal(value);
    case Place::kString:
    case Place::kName:
      text_ += doubled(value.as_text(), closer_);
      return;
    case Place::kEscapeString:
      text_ += doubled(value.as_text(), "'\\");
      return;
    case Place::kDollarString:
      if (value.as_text().contains('$') || text_.ends_with('$') != text_.ends_with(closer_)) {
        throw Error("a value with or beside a $ cannot stand inside $$ quotes", "use single quotes", value.where);
      }
      text_ += value.text;
      return;
    case Place::kLineComment:
    case Place::kBlockComment:
      text_ += ' ';
      return;
  }
}

void StatementText::add_literal(const Value& value) {
  if (value.is_list()) {
    for (size_t i = 0; i < value.items.size(); ++i) {
      if (i > 0) text_ += ", ";
      add_literal(value.items[i]);
    }
    return;
  }
  // A space keeps the value from joining what stands before it: `5-` and `-1` would begin a comment.
  if (!text_.empty() && !std::string_view(" \n(,[").contains(text_.back())) text_ += ' ';
  if (value.is_null()) {
    text_ += "NULL";
  } else if (stands_bare(value.as_text(), cql_)) {
    text_ += value.text;
  } else {
    text_ += concat('\'', doubled(value.text, "'"), '\'');
  }
}

}  // namespace headrace::job
