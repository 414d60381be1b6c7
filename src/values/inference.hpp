#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <vector>

#include "cql/type.hpp"
#include "values/evidence.hpp"
#include "values/problem.hpp"

namespace headrace::values {

/// Finds a type that holds every text of a column unchanged: `007` stays text, and `7.50` is a decimal.
class TypeInference {
 public:
  /// `format` is that of the texts.
  explicit TypeInference(const TextFormat& format = {}) : marks_({.kind = cql::Kind::kDecimal}, format) {}

  void observe(const arrow::StringArray& texts);
  /// Text if nothing narrower fits, or if there were only nulls.
  [[nodiscard]] cql::Type type() const;

 private:
  [[nodiscard]] cql::Kind narrowest() const;

  Evidence marks_;
  uint32_t ruled_out_ = 0;
  bool seen_ = false;
};

/// The texts that are not spelt as those of an inferred type are, so that an Encoder could change them.
std::vector<Problem> misfits(const cql::Type& inferred, const arrow::StringArray& texts);

}  // namespace headrace::values
