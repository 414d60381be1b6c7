#include "steps/files/read/json_tokenizer.hpp"

#include <algorithm>
#include <utility>

#include "base/scan.hpp"
#include "steps/files/file_options.hpp"
#include "values/json_text.hpp"

namespace headrace::steps {

JsonTokenizer::Outcome JsonTokenizer::read(const char* at, const char* end) {
  at_ = at;
  end_ = end;
  members_.clear();
  flaw_ = {};
  spans_lines_ = false;
  JsonMember whole;
  if (value(0, whole)) return *at == '{' ? Outcome::kObject : Outcome::kOtherValue;
  return flaw_.empty() ? Outcome::kCutShort : Outcome::kMalformed;
}

bool JsonTokenizer::fail(std::string_view flaw) {
  flaw_ = flaw;
  return false;
}

[[gnu::always_inline]] inline bool JsonTokenizer::skip_spaces() {
  for (; at_ != end_; ++at_) {
    if (*at_ > ' ') [[likely]] {
      return true;
    }
    if (*at_ == '\n' || *at_ == '\r') {
      spans_lines_ = true;
    } else if (*at_ != ' ' && *at_ != '\t') {
      return true;
    }
  }
  return false;
}

[[gnu::always_inline]] inline bool JsonTokenizer::string(std::string_view& text, bool& escaped) {
  const char* const start = ++at_;
  for (;;) {
    at_ = find_any(at_, end_, '"', '\\', '\n', '\r');
    if (at_ == end_) return false;
    if (*at_ == '"') break;
    if (*at_ != '\\') return fail("a string is not closed");
    escaped = true;
    if (!escape()) return false;
  }
  text = {start, at_++};
  return true;
}

bool JsonTokenizer::escape() {
  std::string character;
  const size_t size = values::undo_json_escape({at_, end_}, character);
  at_ += size;
  if (size > 0) return true;
  if (std::cmp_less(end_ - at_, values::kLongestJsonEscape) && find_any(at_, end_, '"', '\n') == end_) return false;
  return fail("a string has an escape that stands for no character");
}

[[gnu::always_inline]] inline bool JsonTokenizer::digits() {
  const char* at = at_;
  while (at != end_ && *at >= '0' && *at <= '9') ++at;
  if (at == end_) return false;
  return at != std::exchange(at_, at) || fail("a value is expected");
}

bool JsonTokenizer::number() {
  if (*at_ == '-' && ++at_ != end_ && *at_ == 'I') return word("Infinity");
  if (!digits()) return false;
  if (*at_ == '.' && (++at_, !digits())) return false;
  if (*at_ != 'e' && *at_ != 'E') return true;
  if (++at_ != end_ && (*at_ == '+' || *at_ == '-')) ++at_;
  return digits();
}

bool JsonTokenizer::word(std::string_view expected) {
  const std::string_view found(at_, std::min(end_ - at_, std::ssize(expected)));
  if (!expected.starts_with(found)) return fail("a value is expected");
  at_ += found.size();
  return found.size() == expected.size();
}

[[gnu::always_inline]] inline bool JsonTokenizer::value(int depth, JsonMember& member) {
  const char* const start = at_;
  if (*start == '"') return string(member.value, member.value_escaped);
  bool whole = false;
  switch (*start) {
    case '{':
    case '[':
      if (depth == kMaxDepth) return fail("values are nested more than 128 deep");
      whole = *start == '{' ? object(depth + 1) : array(depth + 1);
      break;
    case 'n':
      whole = member.is_null = word("null");
      break;
    case 't':
      whole = word("true");
      break;
    case 'f':
      whole = word("false");
      break;
    case 'N':
      whole = word("NaN");
      break;
    case 'I':
      whole = word("Infinity");
      break;
    default:
      whole = number();
  }
  member.value = {start, at_};
  return whole;
}

bool JsonTokenizer::object(int depth) {
  for (++at_; skip_spaces() && *at_ != '}';) {
    if (depth == 1 && members_.size() == kMaxFileColumns) return fail("an object has more keys than a row may have");
    JsonMember nested;
    JsonMember& member = depth == 1 ? members_.emplace_back() : nested;
    if (*at_ != '"') return fail("a key in double quotes is expected");
    if (!string(member.key, member.key_escaped) || !skip_spaces()) return false;
    if (*at_ != ':') return fail("a colon is expected after a key");
    ++at_;
    if (!skip_spaces() || !value(depth, member) || !skip_spaces()) return false;
    if (*at_ == '}') break;
    if (*at_ != ',') return fail("a comma or } is expected");
    ++at_;
  }
  return at_ != end_ && ++at_;
}

bool JsonTokenizer::array(int depth) {
  for (++at_; skip_spaces() && *at_ != ']';) {
    JsonMember element;
    if (!value(depth, element) || !skip_spaces()) return false;
    if (*at_ == ']') break;
    if (*at_ != ',') return fail("a comma or ] is expected");
    ++at_;
  }
  return at_ != end_ && ++at_;
}

std::string_view json_string(std::string_view escaped, std::string& scratch) {
  scratch.clear();
  const char* const end = escaped.data() + escaped.size();
  for (const char* at = escaped.data();;) {
    const char* stop = find_any(at, end, '\\');
    scratch.append(at, stop);
    if (stop == end) return scratch;
    at = stop + values::undo_json_escape({stop, end}, scratch);
  }
}

}  // namespace headrace::steps
