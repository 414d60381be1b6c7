#include "steps/cache/key_index.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/row/grouper.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/arrow_status.hpp"
#include "steps/schema/field_encoders.hpp"
#include "values/arrays.hpp"
#include "values/decoder.hpp"
#include "values/formatter.hpp"
#include "values/numbers.hpp"
#include "values/scalars.hpp"

namespace headrace::steps {
namespace {

using cql::Kind;
using values::ArrayPtr;
using Id = arrow::Type;

/// The type in which two fields are compared, whichever of them is given first.
cql::Type common_type(const arrow::Field& left, const arrow::Field& right) {
  const cql::Type first = values::cql_type(left);
  const cql::Type second = values::cql_type(right);
  if (values::is_text(first.kind) != values::is_text(second.kind)) return values::is_text(first.kind) ? second : first;
  const auto either = [&](Kind kind) { return first.kind == kind || second.kind == kind; };
  if (values::is_number(first.kind) && values::is_number(second.kind)) {
    if (either(Kind::kDouble) || either(Kind::kFloat)) return {.kind = Kind::kDouble};
    return {.kind = either(Kind::kDecimal) || either(Kind::kVarint) ? Kind::kDecimal : Kind::kBigint};
  }
  for (const Kind wider : {Kind::kUuid, Kind::kTimestamp, Kind::kText}) {
    if (either(wider)) return {.kind = wider};
  }
  return first.text() < second.text() ? first : second;
}

ArrayPtr number_identities(const arrow::Array& numbers) {
  arrow::StringBuilder identities;
  for (const auto number : static_cast<const arrow::StringArray&>(numbers)) {
    must(number ? identities.Append(values::number_identity(*number)) : identities.AppendNull());
  }
  return must(identities.Finish());
}

KeyForm cast_to(std::shared_ptr<arrow::DataType> type) {
  return [type = std::move(type)](const ArrayPtr& column) { return must(arrow::compute::Cast(*column, type)); };
}

arrow::compute::ExecBatch exec_batch(const arrow::ArrayVector& keys) {
  return {{keys.begin(), keys.end()}, keys.front()->length()};
}

std::vector<int64_t> numbers_of(const arrow::Datum& groups) {
  const arrow::UInt32Array ids(groups.array());
  std::vector<int64_t> numbers(ids.length());
  for (int64_t row = 0; row < ids.length(); ++row) numbers[row] = ids.IsNull(row) ? -1 : int64_t{ids.Value(row)};
  return numbers;
}

}  // namespace

KeyForm key_form(const values::FieldPtr& field) {
  const Id::type id = field->type()->id();
  if (id == Id::STRING && values::cql_type(*field).kind == Kind::kDecimal) {
    return [](const ArrayPtr& column) { return number_identities(*column); };
  }
  if (arrow::is_primitive(id) || arrow::is_binary_like(id) || arrow::is_fixed_size_binary(id)) return std::identity();
  if (id == Id::EXTENSION) {
    const auto storage = key_form(arrow::field("", static_cast<arrow::ExtensionType&>(*field->type()).storage_type()));
    return
        [storage](const ArrayPtr& column) { return storage(static_cast<arrow::ExtensionArray&>(*column).storage()); };
  }
  return [formatter = values::Formatter(*field, values::Syntax::kJson)](const ArrayPtr& column) {
    return formatter.format(*column);
  };
}

KeyForm key_form(engine::Context& context, const values::FieldPtr& field, const values::FieldPtr& other) {
  const auto& type = *field->type();
  const bool texts = values::is_plain_text(*field) && values::is_plain_text(*other);
  if (type.Equals(other->type()) && (texts || values::same_kind_of_values(*field, *other))) return key_form(field);
  if (type.id() == Id::TIMESTAMP && other->type()->id() == Id::TIMESTAMP) {
    const auto unit = [](const arrow::DataType& time) { return static_cast<const arrow::TimestampType&>(time).unit(); };
    return cast_to(arrow::timestamp(std::max(unit(type), unit(*other->type())), "UTC"));
  }
  const cql::Type common = common_type(*field, *other);
  if (common.kind == Kind::kBigint && arrow::is_integer(type.id()) && arrow::is_integer(other->type()->id())) {
    return cast_to(arrow::int64());
  }
  return [encoders = FieldEncoders(context, {{field, field->name(), common}}), common](const ArrayPtr& column) {
    const auto wire = encoders.encode(0, *column).array;
    if (common.kind != Kind::kDecimal) return ArrayPtr(wire);
    return number_identities(*values::Decoder("", common).decode(*wire).array);
  };
}

arrow::ArrayVector Keys::of(const arrow::RecordBatch& rows) const {
  arrow::ArrayVector keys;
  for (const auto& [position, form] : columns_) keys.push_back(form(rows.column(position)));
  return keys;
}

KeyIndex::KeyIndex() = default;
KeyIndex::~KeyIndex() = default;

std::vector<int64_t> KeyIndex::insert(const arrow::ArrayVector& keys) {
  const std::scoped_lock lock(mutex_);
  const auto batch = exec_batch(keys);
  if (!grouper_) grouper_ = must(arrow::compute::Grouper::Make(batch.GetTypes()));
  return numbers_of(must(grouper_->Consume(arrow::compute::ExecSpan(batch)), "cannot index the keys"));
}

std::vector<int64_t> KeyIndex::find(const arrow::ArrayVector& keys) const {
  const std::scoped_lock lock(mutex_);
  const auto batch = exec_batch(keys);
  if (!grouper_) return std::vector<int64_t>(batch.length, -1);
  auto numbers = numbers_of(must(grouper_->Lookup(arrow::compute::ExecSpan(batch))));
  for (const auto& column : keys) {
    if (column->null_count() == 0) continue;
    for (int64_t row = 0; row < batch.length; ++row) {
      if (column->IsNull(row)) numbers[row] = -1;
    }
  }
  return numbers;
}

int64_t KeyIndex::size() const {
  const std::scoped_lock lock(mutex_);
  return grouper_ ? grouper_->num_groups() : 0;
}

}  // namespace headrace::steps
