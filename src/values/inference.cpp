#include "values/inference.hpp"

#include <arrow/array/array_binary.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "base/error.hpp"
#include "values/scalars.hpp"
#include "values/scanner.hpp"

namespace headrace::values {
namespace {

using cql::Kind;

/// The first that fits wins. There is no int, because a later row may well be larger, and no double, which rounds.
constexpr std::array kCandidates = {Kind::kBoolean, Kind::kBigint, Kind::kVarint,    Kind::kDecimal,
                                    Kind::kUuid,    Kind::kDate,   Kind::kTimestamp, Kind::kTime};

/// Whether a number is spelt as programs write one. `007`, `+47` and `12E3` are likelier to be codes.
bool is_plain_number(std::string_view text, bool whole) {
  Scanner in(text);
  const bool negative = in.eat('-');
  if (!in.eat('0') && in.digits().empty()) return false;
  const bool point = !whole && in.eat('.');
  if (point && in.digits().empty()) return false;
  const std::string_view mantissa = text.substr(0, text.size() - in.rest().size());
  if (negative && mantissa.find_first_of("123456789") == std::string_view::npos) return false;  // No type keeps -0.
  if (!whole && in.eat("e") && (!(in.eat('-') || in.eat('+') || point) || in.digits().empty())) return false;
  return in.at_end();
}

bool has_usual_shape(Kind kind, std::string_view text) {
  const bool dated = text.size() >= 10 && text[4] == '-' && text[7] == '-' && is_digit(text[5]) && is_digit(text[9]);
  switch (kind) {
    case Kind::kBoolean:
      return same_word(text, "true") || same_word(text, "false");
    case Kind::kUuid:
      return text.size() == 36 && std::ranges::all_of(text, [](char c) { return c == lower(c); });
    case Kind::kDate:
      return dated && text.size() == 10;
    case Kind::kTimestamp:
      return dated && text.size() >= 19 && text[13] == ':' && text[16] == ':' && !is_space(text.back());
    case Kind::kTime:
      return text.size() >= 8 && text[2] == ':' && text[5] == ':' && is_digit(text.back());
    default:
      return is_plain_number(text, kind != Kind::kDecimal);
  }
}

bool holds(Kind kind, std::string_view text, std::string& scratch) {
  static const Spelling kPlain({.decimal_mark = DecimalMark::kPoint});
  scratch.clear();
  return has_usual_shape(kind, text) && parse_scalar(kind, text, kPlain, scratch) == Fault::kNone;
}

}  // namespace

void TypeInference::observe(const arrow::StringArray& texts) {
  seen_ |= texts.null_count() < texts.length();
  std::string scratch;
  for (size_t i = 0; i < kCandidates.size(); ++i) {
    for (int64_t row = 0; row < texts.length() && (ruled_out_ >> i & 1) == 0; ++row) {
      if (texts.IsValid(row) && !holds(kCandidates[i], texts.GetView(row), scratch)) ruled_out_ |= 1U << i;
    }
  }
  if (narrowest() == Kind::kDecimal) marks_.observe(texts);
}

Kind TypeInference::narrowest() const {
  const auto first = static_cast<size_t>(std::countr_one(ruled_out_));
  return seen_ && first < kCandidates.size() ? kCandidates[first] : Kind::kText;
}

cql::Type TypeInference::type() const {
  // Where decimal commas are possible, `1.234` may be an integer, so it stays text.
  const bool commas = marks_.doubt() || marks_.format().decimal_mark == DecimalMark::kComma;
  return {.kind = narrowest() == Kind::kDecimal && commas ? Kind::kText : narrowest()};
}

std::vector<Problem> misfits(const cql::Type& inferred, const arrow::StringArray& texts) {
  std::vector<Problem> problems;
  for (int64_t row = 0; row < texts.length() && !is_text(inferred.kind); ++row) {
    if (texts.IsNull(row) || has_usual_shape(inferred.kind, texts.GetView(row))) continue;
    problems.push_back({row, concat(quote(texts.GetView(row)), " does not fit the inferred type ", inferred.text())});
  }
  return problems;
}

}  // namespace headrace::values
