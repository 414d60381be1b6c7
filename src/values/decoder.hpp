#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cql/type.hpp"
#include "values/problem.hpp"

namespace headrace::values {

class Codec;

/// One value's wire bytes. It is null if `data()` is a null pointer, which an empty value's is not.
using Cell = std::string_view;

/// Turns wire bytes into Arrow columns. A value with no Arrow form, such as a zero-length int, is a problem.
/// Any number of threads may share one.
class Decoder {
 public:
  /// With a codec, the column is text in the codec's form.
  Decoder(std::string name, cql::Type type, std::shared_ptr<const Codec> codec = {});

  [[nodiscard]] const std::shared_ptr<arrow::Field>& field() const { return field_; }
  [[nodiscard]] ArrowColumn decode(std::span<const Cell> cells) const;
  [[nodiscard]] ArrowColumn decode(const arrow::BinaryArray& wire) const;

 private:
  cql::Type type_;
  std::shared_ptr<const Codec> codec_;
  std::shared_ptr<arrow::Field> field_;
};

/// One value as text, for messages and records. Bytes that are no `type` are shown as a blob.
std::string wire_text(const cql::Type& type, Cell cell);

}  // namespace headrace::values
