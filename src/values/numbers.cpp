#include "values/numbers.hpp"

#define FMT_HEADER_ONLY
#include <boost/multiprecision/cpp_int.hpp>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "cql/wire.hpp"
#include "values/scanner.hpp"

namespace headrace::values {
namespace {

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// The most zeros that are written before a fraction's digits. A smaller number gets an exponent.
constexpr int64_t kMaxLeadingZeros = 100;
constexpr size_t kMaxVarintBytes = kMaxDigits / 2;

/// The thousands mark that comes next, if one does.
std::string_view thousands_mark(std::string_view rest, DecimalMark mark) {
  static constexpr std::array<std::string_view, 5> kNeverDecimal = {" ", "'", "\u00A0", "\u202F", "\u2019"};
  if (rest.starts_with(mark == DecimalMark::kComma ? '.' : ',')) return rest.substr(0, 1);
  const auto* found = std::ranges::find_if(kNeverDecimal, [&](std::string_view s) { return rest.starts_with(s); });
  return found == kNeverDecimal.end() ? std::string_view() : *found;
}

/// Reads the digits before the decimal mark. Groups are of three or, as in India, of two before a last one of three.
bool read_whole_part(Scanner& in, DecimalMark mark, std::string& digits) {
  const std::string_view first = in.digits();
  digits = first;
  const std::string_view separator = thousands_mark(in.rest(), mark);
  if (separator.empty()) return true;
  if (first.empty() || first.size() > 3 || first.front() == '0') return false;
  size_t middle = 0;
  size_t last = 0;
  while (in.eat(separator)) {
    if (middle != 0 && last != middle) return false;
    middle = last;
    const std::string_view group = in.digits();
    last = group.size();
    if (last != 2 && last != 3) return false;
    digits += group;
  }
  return last == 3 && (middle != 2 || first.size() <= 2);
}

Fault parse_numeral(std::string_view text, const TextFormat& format, Numeral& numeral) {
  // Where both habits meet, as in rejects that were typed and rejects that were not, a comma elsewhere tells nothing.
  const bool both_marks = format.decimal_mark == DecimalMark::kComma && format.comma_likely && format.mixed_habits;
  const bool unknown = format.decimal_mark == DecimalMark::kUnknown || (both_marks && !text.contains(','));
  std::optional<Numeral> read = read_numeral(text, unknown ? DecimalMark::kPoint : format.decimal_mark);
  if (unknown && (text.contains(',') || format.comma_likely)) {
    std::optional<Numeral> other = read_numeral(text, DecimalMark::kComma);
    if (read && other && *read != *other) return Fault::kNeedsDecimalMark;
    if (!read) read = std::move(other);
  }
  if (!read) return Fault::kMalformed;
  numeral = std::move(*read);
  return Fault::kNone;
}

void append_small_varint(int64_t value, std::string& wire) {
  const size_t size = std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value)) / 8 + 1;
  std::array<char, sizeof value> bytes;
  cql::store(bytes.data(), value);
  wire.append(bytes.data() + bytes.size() - size, size);
}

/// Appends the fewest two's complement bytes that hold the numeral's digits.
Fault append_unscaled(const Numeral& numeral, std::string& wire) {
  if (const auto small = numeral.unscaled()) {
    append_small_varint(*small, wire);
    return Fault::kNone;
  }
  if (std::cmp_greater(numeral.digits.size(), kMaxDigits)) return Fault::kTooManyDigits;
  // Minus n has the bits of n - 1, inverted.
  const BigInteger bits = BigInteger(numeral.digits) - (numeral.negative ? 1 : 0);
  const size_t start = wire.size();
  if (msb(bits) % 8 == 7) wire += '\0';
  export_bits(bits, std::back_inserter(wire), 8);
  if (numeral.negative) {
    for (size_t i = start; i < wire.size(); ++i) wire[i] = static_cast<char>(~wire[i]);
  }
  return Fault::kNone;
}

/// Reads what nearly every decimal is: at most 18 digits, and a point at most.
bool read_short_decimal(std::string_view text, int64_t& unscaled, int32_t& scale) {
  Scanner in(text);
  const bool negative = in.eat('-');
  const std::string_view whole = in.digits();
  const std::string_view fraction = in.eat('.') ? in.digits() : std::string_view();
  if (!in.at_end() || whole.empty() || whole.size() + fraction.size() > 18) return false;
  unscaled = digits_value(whole);
  for (const char c : fraction) unscaled = unscaled * 10 + (c - '0');
  if (negative) unscaled = -unscaled;
  scale = static_cast<int32_t>(fraction.size());
  return true;
}

template <typename Number>
std::errc read_all(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return end == text.end() ? error : std::errc::invalid_argument;
}

}  // namespace

bool point_is_decimal(const TextFormat& format) {
  return format.decimal_mark == DecimalMark::kPoint ||
         (format.decimal_mark == DecimalMark::kUnknown && !format.comma_likely);
}

Fault Numeral::rescale(int64_t wanted) {
  if (!digits.empty()) {
    const int64_t size = std::ssize(digits) + (wanted - scale);
    if (size > kMaxDigits) return Fault::kTooManyDigits;
    if (size <= static_cast<int64_t>(digits.find_last_not_of('0'))) return Fault::kFraction;
    digits.resize(static_cast<size_t>(size), '0');
  }
  scale = wanted;
  return Fault::kNone;
}

std::optional<int64_t> Numeral::unscaled() const {
  uint64_t magnitude = 0;
  if (!digits.empty() && read_all(digits, magnitude) != std::errc()) return std::nullopt;
  if (magnitude > uint64_t{std::numeric_limits<int64_t>::max()} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(negative ? -magnitude : magnitude);
}

std::optional<Numeral> read_numeral(std::string_view text, DecimalMark mark) {
  Scanner in(text);
  Numeral numeral;
  numeral.negative = in.eat("\u2212") || in.minus();
  if (!read_whole_part(in, mark, numeral.digits)) return std::nullopt;
  if (in.eat(mark == DecimalMark::kComma ? ',' : '.')) {
    const std::string_view fraction = in.digits();
    numeral.digits += fraction;
    numeral.scale = std::ssize(fraction);
  }
  if (numeral.digits.empty()) return std::nullopt;
  if (in.eat("e")) {
    const bool negative = in.minus();
    int64_t exponent = 0;
    if (!in.number(1, 18, exponent)) return std::nullopt;
    numeral.scale += negative ? exponent : -exponent;
  }
  if (!in.at_end()) return std::nullopt;
  numeral.digits.erase(0, numeral.digits.find_first_not_of('0'));
  return numeral;
}

Numeral numeral_of(std::string_view number) {
  auto numeral = read_numeral(number, DecimalMark::kPoint);
  if (!numeral) throw Error(quote(number) + " is not a number");
  return std::move(*numeral);
}

std::string number_identity(std::string_view number) {
  const Numeral numeral = numeral_of(number);
  if (numeral.digits.empty()) return "0";
  const size_t kept = numeral.digits.find_last_not_of('0') + 1;
  return concat(numeral.negative ? "-" : "", numeral.digits.substr(0, kept), 'e',
                static_cast<int64_t>(numeral.digits.size() - kept) - numeral.scale);
}

Fault parse_integer(std::string_view text, const TextFormat& format, int64_t& value) {
  if (read_all(text, value) == std::errc()) [[likely]] {
    return Fault::kNone;
  }
  Numeral numeral;
  if (const Fault fault = parse_numeral(text, format, numeral); fault != Fault::kNone) return fault;
  const Fault fault = numeral.rescale(0);
  if (fault == Fault::kFraction) return fault;
  const std::optional<int64_t> whole = numeral.unscaled();
  if (fault != Fault::kNone || !whole) return Fault::kOutOfRange;
  value = *whole;
  return Fault::kNone;
}

template <typename Real>
Fault parse_real(std::string_view text, const TextFormat& format, Real& value) {
  // from_chars also takes `nan(anything)`.
  if ((point_is_decimal(format) || !text.contains('.')) && read_all(text, value) == std::errc() && !text.ends_with(')'))
      [[likely]] {
    return Fault::kNone;
  }
  if (same_word(text, "+inf") || same_word(text, "+infinity")) return parse_real(text.substr(1), format, value);
  Numeral numeral;
  if (const Fault fault = parse_numeral(text, format, numeral); fault != Fault::kNone) return fault;
  const std::string plain = concat(numeral.negative ? "-0" : "0", numeral.digits, "e", -numeral.scale);
  return read_all(plain, value) == std::errc() ? Fault::kNone : Fault::kOutOfRange;
}
template Fault parse_real(std::string_view, const TextFormat&, float&);
template Fault parse_real(std::string_view, const TextFormat&, double&);

Fault parse_varint(std::string_view text, const TextFormat& format, std::string& wire) {
  if (int64_t value = 0; read_all(text, value) == std::errc()) {
    append_small_varint(value, wire);
    return Fault::kNone;
  }
  Numeral numeral;
  if (const Fault fault = parse_numeral(text, format, numeral); fault != Fault::kNone) return fault;
  if (const Fault fault = numeral.rescale(0); fault != Fault::kNone) return fault;
  return append_unscaled(numeral, wire);
}

Fault parse_decimal(std::string_view text, const TextFormat& format, std::string& wire) {
  int64_t unscaled = 0;
  if (int32_t scale = 0; point_is_decimal(format) && read_short_decimal(text, unscaled, scale)) [[likely]] {
    cql::append(wire, scale);
    append_small_varint(unscaled, wire);
    return Fault::kNone;
  }
  Numeral numeral;
  if (const Fault fault = parse_numeral(text, format, numeral); fault != Fault::kNone) return fault;
  if (!std::in_range<int32_t>(numeral.scale)) return Fault::kOutOfRange;
  cql::append(wire, static_cast<int32_t>(numeral.scale));
  return append_unscaled(numeral, wire);
}

std::optional<Numeral> wire_numeral(std::string_view unscaled, int64_t scale) {
  Numeral numeral{.negative = !unscaled.empty() && (unscaled.front() & 0x80) != 0, .scale = scale};
  const char sign = numeral.negative ? '\xFF' : '\0';
  unscaled.remove_prefix(std::min(unscaled.find_first_not_of(sign), unscaled.size()));
  if (unscaled.size() < sizeof(uint64_t)) [[likely]] {
    uint64_t bits = 0;
    for (const char byte : unscaled) bits = bits << 8 | static_cast<uint8_t>(byte ^ sign);
    const auto magnitude = static_cast<int64_t>(bits) + (numeral.negative ? 1 : 0);
    if (magnitude != 0) append_integer(magnitude, numeral.digits);
    return numeral;
  }
  if (unscaled.size() > kMaxVarintBytes) return std::nullopt;
  std::vector<uint8_t> bytes;
  for (const char byte : unscaled) bytes.push_back(static_cast<uint8_t>(byte ^ sign));
  BigInteger bits;
  import_bits(bits, bytes.begin(), bytes.end(), 8);
  numeral.digits = (bits + (numeral.negative ? 1 : 0)).str();
  if (std::cmp_greater(numeral.digits.size(), kMaxDigits)) return std::nullopt;
  return numeral;
}

void append_integer(int64_t value, std::string& out) {
  std::array<char, 24> text;
  out.append(text.data(), static_cast<size_t>(std::to_chars(text.begin(), text.end(), value).ptr - text.data()));
}

template <typename Real>
void append_real(Real value, std::string& out) {
  if (!std::isfinite(value)) [[unlikely]] {
    out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    return;
  }
  std::array<char, 40> room;
  const std::string_view text(room.data(),
                              fmt::format_to(room.data(), FMT_COMPILE("{}"), value));  // Twice to_chars' speed.
  out += text;
  // Without it, other programs would read an integer, and lose the sign of -0.
  if (std::ranges::none_of(text, [](char c) { return c == '.' || c == 'e'; })) out += ".0";
}
template void append_real(float, std::string&);
template void append_real(double, std::string&);

void append_numeral(const Numeral& numeral, std::string& out) {
  const std::string_view digits = numeral.digits.empty() ? std::string_view("0") : numeral.digits;
  const int64_t whole = std::ssize(digits) - numeral.scale;
  if (numeral.negative) out += '-';
  if (numeral.scale < 0 || whole < -kMaxLeadingZeros) {
    out += digits.front();
    if (digits.size() > 1) out.append(".").append(digits.substr(1));
    out += whole > 0 ? "E+" : "E";
    append_integer(whole - 1, out);
  } else if (whole <= 0) {
    out.append("0.").append(static_cast<size_t>(-whole), '0').append(digits);
  } else {
    out += digits.substr(0, static_cast<size_t>(whole));
    if (numeral.scale == 0) return;
    out += '.';
    out += digits.substr(static_cast<size_t>(whole));
  }
}

}  // namespace headrace::values
