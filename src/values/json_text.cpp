#include "values/json_text.hpp"

#include <arrow/result.h>
#include <arrow/util/utf8.h>

#include <charconv>
#include <cstdint>

#include "values/scanner.hpp"

namespace headrace::values {
namespace {

constexpr std::string_view kLetters = "\"\\/bfnrt";
constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
constexpr size_t kUnitSize = 6;

/// Takes a `\uXXXX`.
bool take_unit(std::string_view& text, std::u16string& units) {
  uint16_t unit = 0;
  if (text.size() < kUnitSize || !text.starts_with("\\u")) return false;
  const std::string_view digits = text.substr(2, 4);
  if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.end()) return false;
  units += static_cast<char16_t>(unit);
  text.remove_prefix(kUnitSize);
  return true;
}

}  // namespace

bool is_json_number(std::string_view text) {
  Scanner in(text);
  in.eat('-');
  if (!in.eat('0') && in.digits().empty()) return false;
  if (in.eat('.') && in.digits().empty()) return false;
  if (in.eat("e") && (in.minus(), in.digits().empty())) return false;
  return in.at_end();
}

size_t undo_json_escape(std::string_view text, std::string& out) {
  if (const size_t letter = text.size() < 2 ? kLetters.npos : kLetters.find(text[1]); letter != kLetters.npos) {
    out += kMeanings[letter];
    return 2;
  }
  const auto half_of = [](char16_t unit) { return unit & 0xFC00; };
  std::u16string units;
  if (!take_unit(text, units) || half_of(units[0]) == 0xDC00) return 0;
  if (half_of(units[0]) == 0xD800 && (!take_unit(text, units) || half_of(units[1]) != 0xDC00)) return 0;
  out += arrow::util::UTF16StringToUTF8(units).ValueOrDie();
  return units.size() * kUnitSize;
}

}  // namespace headrace::values
