#include "values/literals.hpp"

#include <bit>
#include <charconv>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/scan.hpp"
#include "values/json_text.hpp"
#include "values/numbers.hpp"
#include "values/parts.hpp"
#include "values/scanner.hpp"

namespace headrace::values {
namespace {

using cql::Kind;

bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_opening(char c) { return c == '[' || c == '{' || c == '('; }
bool is_closing(char c) { return c == ']' || c == '}' || c == ')'; }

/// The type leads, so the depth of the calls is the type's and not the text's.
class LiteralParser {
 public:
  LiteralParser(std::string_view text, const Spelling& spelling) : in_(text), spelling_(spelling) {}

  bool whole(const cql::Type& type, std::string& wire) {
    in_.spaces();
    if (!nested(type, wire)) return false;
    in_.spaces();
    return in_.at_end() || expected("the end");
  }

  std::string take_reason() { return std::move(reason_); }

 private:
  enum class Place : uint8_t { kValue, kKey };

  bool fail(std::string reason) {
    reason_ = std::move(reason);
    return false;
  }

  bool expected(std::string_view what) {
    return fail(in_.at_end() ? concat("expected ", what, " at its end")
                             : concat("expected ", what, " at ", quote(in_.rest())));
  }

  bool nested(const cql::Type& type, std::string& wire) {
    const Kind kind = type.kind;
    const bool keyed = kind == Kind::kMap || kind == Kind::kUserType;
    const char opening = in_.peek();
    const bool fits = keyed ? opening == '{' : opening == '[' || opening == (kind == Kind::kTuple ? '(' : '{');
    if (!fits) return expected(keyed ? "{" : "[");
    in_.take(1);
    const char closing = opening == '[' ? ']' : opening == '{' ? '}' : ')';
    PartWriter parts(type, wire);
    const bool read = kind == Kind::kUserType ? fields(type, parts)
                      : kind == Kind::kMap    ? entries(type, parts, wire)
                                              : elements(type, closing, parts, wire);
    if (!read) return false;
    std::string reason = parts.finish();
    return reason.empty() || fail(std::move(reason));
  }

  /// Calls `read` for each item up to the closing bracket.
  template <typename Read>
  bool items(char closing, Read read) {
    in_.spaces();
    if (in_.eat(closing)) return true;
    do {
      in_.spaces();
      if (!read()) return false;
      in_.spaces();
    } while (in_.eat(','));
    return in_.eat(closing) || expected(concat("a comma or ", closing));
  }

  bool colon() {
    in_.spaces();
    if (!in_.eat(':')) return expected("a colon");
    in_.spaces();
    return true;
  }

  bool elements(const cql::Type& type, char closing, PartWriter& parts, std::string& wire) {
    const bool tuple = type.kind == Kind::kTuple;
    const bool floats =
        type.kind == Kind::kVector && type.elements[0].kind == Kind::kFloat && point_is_decimal(spelling_.format);
    size_t index = 0;
    return items(closing, [&] {
      if (floats && plain_float(closing, parts)) return true;
      if (tuple && index == type.elements.size()) return fail(concat(index, " elements expected, more found"));
      return part(type.elements[tuple ? index++ : 0], Place::kValue, parts, wire);
    });
  }

  /// Takes a float as programs write one, in one pass: an embedding has thousands. Any other is left for `part`.
  bool plain_float(char closing, PartWriter& parts) {
    if (!is_digit(in_.peek(in_.peek() == '-' ? 1 : 0))) return false;
    const std::string_view rest = in_.rest();
    float value = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
    if (error != std::errc() || end == rest.end() || (*end != ',' && *end != closing)) return false;
    in_.take(end - rest.begin());
    parts.add_fixed(std::bit_cast<uint32_t>(value));
    return true;
  }

  bool entries(const cql::Type& type, PartWriter& parts, std::string& wire) {
    return items('}', [&] {
      return part(type.elements[0], Place::kKey, parts, wire) && colon() &&
             part(type.elements[1], Place::kValue, parts, wire);
    });
  }

  bool fields(const cql::Type& type, PartWriter& parts) {
    struct Found {
      bool named = false;
      std::optional<std::pair<size_t, size_t>> place;
    };
    std::vector<Found> found(type.fields.size());
    std::string bytes;
    const bool read = items('}', [&] {
      std::string_view name;
      if (!token(Kind::kText, Place::kKey, name)) return false;
      const std::optional<size_t> index = find_field(type, name);
      if (!index) return fail(concat("it has no field ", quote(name)));
      if (std::exchange(found[*index].named, true)) return fail(concat("the field ", quote(name), " is repeated"));
      if (!colon()) return false;
      if (null()) return true;
      const size_t start = bytes.size();
      if (!value(type.elements[*index], Place::kValue, bytes)) return false;
      found[*index].place = {start, bytes.size() - start};
      return true;
    });
    for (const auto& [named, place] : found) {
      parts.add(place ? cql::Cell(std::string_view(bytes).substr(place->first, place->second)) : cql::Cell());
    }
    return read;
  }

  /// Takes a null if one comes next. cqlsh writes nothing at all for one.
  bool null() {
    const char first = lower(in_.peek());
    if (first != 'n') return first == ',' || is_closing(first);
    Scanner after = in_;
    if (!after.eat("null") && !after.eat("None")) return false;
    after.spaces();
    if (after.peek() != ',' && after.peek() != ':' && !is_closing(after.peek())) return false;
    in_ = after;
    return true;
  }

  bool part(const cql::Type& type, Place place, PartWriter& parts, std::string& wire) {
    if (null()) {
      parts.add(std::nullopt);
      return true;
    }
    const size_t begun = parts.begin_part();
    if (!value(type, place, wire)) return false;
    parts.end_part(begun);
    return true;
  }

  bool value(const cql::Type& type, Place place, std::string& wire) {
    if (is_nested(type.kind) && !is_quote(in_.peek())) return nested(type, wire);
    std::string_view text;
    if (!token(type.kind, place, text)) return false;
    // A string can hold a nested value too, as JSON's keys must.
    reason_ = parse_literal(type, text, spelling_, wire);
    return reason_.empty();
  }

  /// Takes a string or a bare value. The text lasts until the next call.
  bool token(Kind kind, Place place, std::string_view& text) {
    if (is_quote(in_.peek())) return string(text);
    if (is_text(kind) && is_opening(in_.peek())) return bracketed(text);
    // A bare time or address has colons of its own, so only one before a space ends it.
    const bool colons = kind == Kind::kTime || kind == Kind::kTimestamp || kind == Kind::kInet;
    const std::string_view rest = in_.rest();
    const char* const end = rest.data() + rest.size();
    size_t size = 0;
    for (; (size = find_any(rest.data() + size, end, ',', ']', '}', ')', '"', '\'', ':') - rest.data()) < rest.size();
         ++size) {
      if (rest[size] != ':' || (place == Place::kKey && (!colons || in_.peek(size + 1) == ' '))) break;
    }
    text = trim(in_.take(size));
    return !text.empty() || expected("a value");
  }

  /// Takes an array or object as it is written, for a place that holds text.
  bool bracketed(std::string_view& text) {
    const std::string_view start = in_.rest();
    size_t depth = 0;
    do {
      if (in_.at_end()) return expected("a closing bracket");
      if (is_quote(in_.peek())) {
        if (!string(text)) return false;
        continue;
      }
      const char c = in_.take(1).front();
      if (is_opening(c)) ++depth;
      if (is_closing(c)) --depth;
    } while (depth > 0);
    text = start.substr(0, start.size() - in_.rest().size());
    return true;
  }

  /// A JSON string, with backslashes, or a CQL one, in which a quote is doubled.
  bool string(std::string_view& text) {
    const char mark = in_.take(1).front();
    const bool json = mark == '"';
    unescaped_.clear();
    for (bool first = true;; first = false) {
      text = in_.take_while([&](char c) { return c != mark && (!json || c != '\\'); });
      if (in_.at_end()) return expected("a closing quote");
      const bool marked = in_.eat(mark);
      const bool ends = marked && !in_.eat(mark);
      if (ends && first) return true;
      unescaped_ += text;
      if (ends) break;
      if (marked) {
        unescaped_ += mark;
      } else if (!escape()) {
        return false;
      }
    }
    text = unescaped_;
    return true;
  }

  bool escape() {
    const size_t size = undo_json_escape(in_.rest(), unescaped_);
    in_.take(size);
    return size > 0 || expected("a JSON escape, or a whole surrogate pair");
  }

  Scanner in_;
  const Spelling& spelling_;
  std::string unescaped_;
  std::string reason_;
};

}  // namespace

std::string parse_literal(const cql::Type& type, std::string_view text, const Spelling& spelling, std::string& wire) {
  if (!is_nested(type.kind)) {
    const Fault fault = parse_scalar(type.kind, is_text(type.kind) ? text : trim(text), spelling, wire);
    return fault == Fault::kNone ? std::string() : explain(fault, text, type);
  }
  LiteralParser parser(text, spelling);
  if (parser.whole(type, wire)) return {};
  return concat(explain(Fault::kMalformed, text, type), ": ", parser.take_reason());
}

}  // namespace headrace::values
