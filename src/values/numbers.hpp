#pragma once

// Numbers between text and wire bytes. Nothing here goes through a float unless the type is one.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "values/fault.hpp"
#include "values/text_format.hpp"

namespace headrace::values {

/// A number as it was written: `digits` times ten to the power of minus `scale`.
struct Numeral {
  bool negative = false;
  std::string digits;  ///< Without leading zeros, so none for zero.
  int64_t scale = 0;

  /// Changes the scale but not the value, or tells why it cannot.
  Fault rescale(int64_t wanted);
  [[nodiscard]] std::optional<int64_t> unscaled() const;

  bool operator==(const Numeral&) const = default;
};

/// Whether a text with a point and no comma has only the one meaning that programs give it.
bool point_is_decimal(const TextFormat& format);
/// Reads a number with a known decimal mark, any thousands marks and any exponent.
std::optional<Numeral> read_numeral(std::string_view text, DecimalMark mark);
/// The same for the exact text that decimals and varints travel as. Throws Error if it is no number.
Numeral numeral_of(std::string_view number);
/// One text for each value, however that spells it: `7.50` and `7.5` both give `75e-1`.
std::string number_identity(std::string_view number);

Fault parse_integer(std::string_view text, const TextFormat& format, int64_t& value);
/// Gives the nearest float or double. A value that would become infinite or zero is out of range.
template <typename Real>
Fault parse_real(std::string_view text, const TextFormat& format, Real& value);
// These append wire bytes.
Fault parse_varint(std::string_view text, const TextFormat& format, std::string& wire);
Fault parse_decimal(std::string_view text, const TextFormat& format, std::string& wire);

/// The number that big-endian two's complement bytes hold. Nothing if it has too many digits.
std::optional<Numeral> wire_numeral(std::string_view unscaled, int64_t scale);

void append_integer(int64_t value, std::string& out);
/// The shortest text that reads back as the same bits.
template <typename Real>
void append_real(Real value, std::string& out);
/// Reads back with the same scale.
void append_numeral(const Numeral& numeral, std::string& out);

}  // namespace headrace::values
