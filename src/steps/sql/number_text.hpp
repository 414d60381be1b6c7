#pragma once

// Decimals and varints travel as exact text: `-7.50`, or `1.5E+30`.

#include <cstdint>
#include <string>
#include <string_view>

#include "values/numbers.hpp"

namespace headrace::steps {

/// How many digits a number needs before and after the point.
struct Digits {
  int64_t whole = 0;
  int64_t places = 0;

  /// Makes room for another number too.
  void widen(const Digits& other);
};

Digits digits_of(std::string_view number);

}  // namespace headrace::steps
