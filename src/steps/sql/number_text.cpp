#include "steps/sql/number_text.hpp"

#include <algorithm>

namespace headrace::steps {

void Digits::widen(const Digits& other) {
  whole = std::max(whole, other.whole);
  places = std::max(places, other.places);
}

Digits digits_of(std::string_view number) {
  const auto size = std::ssize(number);
  int64_t point = size;
  for (int64_t i = 0; i < size; ++i) {
    if (number[i] == '.') point = i;
    if (number[i] <= '9') continue;
    const values::Numeral numeral = values::numeral_of(number);  // It has an exponent, which is rare.
    return {.whole = std::max<int64_t>(0, std::ssize(numeral.digits) - numeral.scale),
            .places = std::max<int64_t>(0, numeral.scale)};
  }
  const auto leading = static_cast<int64_t>(std::min(number.find_first_not_of("-+0"), number.size()));
  return {.whole = point - leading, .places = std::max<int64_t>(0, size - point - 1)};
}

}  // namespace headrace::steps
