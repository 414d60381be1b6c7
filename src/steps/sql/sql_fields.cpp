#include "steps/sql/sql_fields.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/extension/opaque.h>
#include <arrow/record_batch.h>

#include <limits>
#include <map>

#include "base/arrow_status.hpp"
#include "steps/sql/query_plan.hpp"
#include "values/arrays.hpp"
#include "values/decoder.hpp"
#include "values/encoder.hpp"
#include "values/formatter.hpp"
#include "values/leaves.hpp"
#include "values/text_format.hpp"

namespace headrace::steps {
namespace {

using Id = arrow::Type;
using TypePtr = std::shared_ptr<arrow::DataType>;
using values::map_leaves;

constexpr int kMaxDigits = 38;
/// Enough for any bigint. Leaving the other digits free lets DuckDB add places without rounding.
constexpr int kUsualWholeDigits = 20;

ArrayPtr cast(const ArrayPtr& column, const TypePtr& type) {
  return column->type()->Equals(type) ? column : must(arrow::compute::Cast(*column, type));
}

ArrayPtr no_rows(const TypePtr& type) { return must(arrow::MakeArrayOfNull(type, 0)); }

bool is_text_of(const arrow::Array& column, const cql::Type* type, cql::Kind kind) {
  return type != nullptr && type->kind == kind && column.type_id() == Id::STRING;
}

std::string extension_name(const arrow::DataType& type) {
  if (type.id() != Id::EXTENSION) return {};
  std::string name = static_cast<const arrow::ExtensionType&>(type).extension_name();
  if (name != "arrow.opaque") return name;
  return std::string(static_cast<const arrow::extension::OpaqueType&>(type).type_name());
}

Digits measure_texts(const arrow::Array& column, const std::string& field) {
  const auto& texts = static_cast<const arrow::StringArray&>(column);
  Digits all;
  for (int64_t row = 0; row < texts.length(); ++row) {
    if (texts.IsNull(row)) continue;
    const Digits digits = digits_of(texts.GetView(row));
    if (digits.whole + digits.places > kMaxDigits) {
      throw Error(concat(field, ": ", quote(texts.GetView(row)), " has more than the 38 digits that SQL computes with"),
                  "a field that no expression looks at may have any number of digits");
    }
    all.widen(digits);
  }
  return all;
}

TypePtr decimal_type(const Digits& digits, const std::string& field) {
  if (digits.whole + digits.places > kMaxDigits) {
    throw Error(concat(field, ": its values need ", digits.whole, " digits before the point and ", digits.places,
                       " after it, and SQL computes with 38"));
  }
  const auto places = static_cast<int>(digits.places);
  const int whole = digits.whole <= kUsualWholeDigits ? kUsualWholeDigits : kMaxDigits;
  return arrow::decimal128(std::min(kMaxDigits, whole + places), places);
}

/// What DuckDB cannot take at all, or would take at a coarser unit.
ArrayPtr acceptable(const ArrayPtr& column, bool computed) {
  switch (column->type_id()) {
    case Id::NA:
      return cast(column, arrow::utf8());
    case Id::DECIMAL256: {
      const int places = static_cast<const arrow::DecimalType&>(*column->type()).scale();
      return cast(column, computed ? arrow::decimal128(kMaxDigits, std::min(places, kMaxDigits)) : arrow::utf8());
    }
    case Id::TIMESTAMP:
      if (computed && static_cast<const arrow::TimestampType&>(*column->type()).unit() == arrow::TimeUnit::NANO) {
        return values::retyped(*column, arrow::timestamp(arrow::TimeUnit::NANO));
      }
      [[fallthrough]];
    case Id::TIME64:
    case Id::DURATION:
      return computed ? column : values::retyped(*column, arrow::int64());
    case Id::EXTENSION:
      return computed && extension_name(*column->type()) == "arrow.uuid" ? column : values::plain(*column);
    default:
      return values::plain(*column);
  }
}

/// The type that stands for one of DuckDB's extension types.
TypePtr ordinary_type(const TypePtr& type) {
  const std::string extension = extension_name(*type);
  if (extension.empty() || extension == "arrow.uuid") return type;
  if (extension == "arrow.bool8") return arrow::boolean();
  if (extension == "arrow.json") return arrow::utf8();
  if (extension == "hugeint") return arrow::decimal128(kMaxDigits, 0);
  throw Error(concat("no field can hold SQL's type ", extension), "cast it to VARCHAR");
}

/// DuckDB gives an infinite date or time as the highest count, or its negative.
template <typename Count>
void refuse_infinite(const arrow::Array& moments) {
  const auto* counts = moments.data()->GetValues<Count>(1);
  constexpr Count kInfinite = std::numeric_limits<Count>::max();
  for (int64_t row = 0; row < moments.length(); ++row) {
    if ((counts[row] == kInfinite || counts[row] == -kInfinite) && moments.IsValid(row)) {
      throw Error("no field can hold an infinite date or time");
    }
  }
}

}  // namespace

SqlInput::SqlInput(values::FieldPtr field, bool computed)
    : field_(std::move(field)), type_(values::find_cql_type(*field_)), computed_(computed) {
  if (!computed_) return;
  map_leaves(no_rows(field_->type()), type_, [&](const ArrayPtr& leaf, const cql::Type* type) {
    has_decimals_ |= is_text_of(*leaf, type, cql::Kind::kDecimal);
    has_varints_ |= is_text_of(*leaf, type, cql::Kind::kVarint);
    return leaf;
  });
}

Digits SqlInput::measure(const ArrayPtr& column) const {
  Digits digits;
  if (!has_decimals_) return digits;
  map_leaves(column, type_, [&](const ArrayPtr& leaf, const cql::Type* type) {
    if (is_text_of(*leaf, type, cql::Kind::kDecimal)) digits.widen(measure_texts(*leaf, field_->name()));
    return leaf;
  });
  return digits;
}

ArrayPtr SqlInput::to_sql(const ArrayPtr& column, const Digits& digits) const {
  return map_leaves(column, type_, [&](const ArrayPtr& leaf, const cql::Type* type) {
    if (computed_ && is_text_of(*leaf, type, cql::Kind::kDecimal)) {
      return cast(leaf, decimal_type(digits, field_->name()));
    }
    if (computed_ && is_text_of(*leaf, type, cql::Kind::kVarint)) {
      measure_texts(*leaf, field_->name());
      return values::retyped(*cast(leaf, arrow::decimal128(kMaxDigits, 0)),
                             arrow::extension::opaque(arrow::fixed_size_binary(16), "hugeint", "DuckDB"));
    }
    return acceptable(leaf, computed_);
  });
}

std::shared_ptr<arrow::RecordBatch> sql_rows(std::span<const SqlInput> inputs, const std::vector<ArrayPtr>& columns,
                                             std::span<const Digits> digits) {
  arrow::FieldVector fields;
  std::vector<ArrayPtr> converted;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const arrow::Field& field = *inputs[i].field();
    converted.push_back(inputs[i].to_sql(columns.empty() ? no_rows(field.type()) : columns[i], digits[i]));
    fields.push_back(arrow::field(field.name(), converted.back()->type()));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), converted.at(0)->length(), converted);
}

std::shared_ptr<arrow::RecordBatch> sql_layout(std::span<const SqlInput> inputs) {
  std::map<std::string, std::string> names;
  for (const auto& input : inputs) {
    const std::string& name = input.field()->name();
    if (const auto [other, fresh] = names.emplace(folded_name(name), name); !fresh) {
      throw Error(concat("SQL cannot tell the fields ", quote(other->second), " and ", quote(name), " apart"),
                  "rename one of them first, with a map step");
    }
  }
  return sql_rows(inputs, {}, std::vector(inputs.size(), SqlInput::kTypicalDigits));
}

SqlResult::SqlResult(const arrow::Field& result, std::span<const SqlInput> inputs, bool cast) : is_computed_(true) {
  const ArrayPtr sample = map_leaves(no_rows(result.type()), {}, [](const ArrayPtr& leaf, const cql::Type* /*type*/) {
    return no_rows(ordinary_type(leaf->type()));
  });
  field_ = arrow::field(result.name(), sample->type());
  type_ = values::find_cql_type(*field_);
  const bool integer = extension_name(*result.type()) == "hugeint";
  numbers_as_text_ = !cast && std::ranges::any_of(inputs, [&](const SqlInput& input) {
    return input.has_varints() || (input.has_decimals() && !integer);
  });
  if (const TypePtr type = restored(sample)->type(); !type->Equals(sample->type())) {
    field_ =
        values::arrow_field(result.name(), integer ? cql::Type{.kind = cql::Kind::kVarint} : *type_)->WithType(type);
  }
}

SqlResult::SqlResult(const arrow::Field& result, const values::FieldPtr& origin)
    : field_(origin->WithName(result.name())->WithNullable(true)),
      type_(values::find_cql_type(*origin)),
      numbers_as_text_(!arrow::is_decimal(origin->type()->id())) {
  const ArrayPtr decoded = map_leaves(no_rows(origin->type()), {}, [](const ArrayPtr& leaf, const cql::Type* /*type*/) {
    return leaf->type_id() == Id::NA ? no_rows(arrow::utf8()) : leaf;
  });
  if (!decoded->type()->Equals(origin->type())) field_ = field_->WithType(decoded->type());
}

ArrayPtr SqlResult::restored(const ArrayPtr& column) const {
  return map_leaves(column, type_, [&](const ArrayPtr& leaf, const cql::Type* type) -> ArrayPtr {
    if (is_text_of(*leaf, type, cql::Kind::kUuid) || is_text_of(*leaf, type, cql::Kind::kTimeuuid)) {
      const cql::Type uuid{.kind = cql::Kind::kUuid};
      const auto wire = values::Encoder(*arrow::field("", arrow::utf8()), uuid).encode(*leaf).array;
      return values::Decoder("", uuid).decode(*wire).array;
    }
    if (is_computed_ && leaf->type_id() == Id::DATE32) refuse_infinite<int32_t>(*leaf);
    if (is_computed_ && leaf->type_id() == Id::TIMESTAMP) refuse_infinite<int64_t>(*leaf);
    if (!arrow::is_decimal(leaf->type_id())) return leaf;
    if (!leaf->ValidateFull().ok()) throw Error("a result has more than 38 digits");  // A HUGEINT may have 39.
    if (!numbers_as_text_ || type == nullptr) return leaf;
    return values::Formatter(*arrow::field("", leaf->type()), values::Syntax::kText).format(*leaf);
  });
}

ArrayPtr SqlResult::from_sql(const ArrayPtr& column) const { return cast(restored(column), field_->type()); }

}  // namespace headrace::steps
