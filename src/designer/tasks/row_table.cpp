#include "designer/tasks/row_table.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

#include "values/fields.hpp"
#include "values/formatter.hpp"

namespace headrace::designer {
namespace {

using job::Value;

constexpr size_t kPageRows = 100;
constexpr size_t kMaxCellBytes = 1000;
/// Rows are made text this many at a time, so that a page costs little more than its own.
constexpr int64_t kSliceRows = 512;

std::string shortened(std::string text) {
  if (text.size() <= kMaxCellBytes) return text;
  size_t end = kMaxCellBytes;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return concat(text.substr(0, end), "… (", text.size(), " bytes)");
}

std::vector<Value> text_rows(const arrow::RecordBatch& batch, const Redactor& redactor) {
  std::vector<Value> rows(batch.num_rows(), Value::list());
  for (int column = 0; column < batch.num_columns(); ++column) {
    const values::Formatter formatter(*batch.schema()->field(column), values::Syntax::kText);
    const auto texts = formatter.format(*batch.column(column));
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      rows[row].items.push_back(texts->IsNull(row) ? Value() : Value::string(redactor.hide(texts->GetString(row))));
    }
  }
  return rows;
}

}  // namespace

Value describe_fields(const arrow::Schema& schema, const Redactor& redactor) {
  Value fields = Value::list();
  for (const auto& field : schema.fields()) {
    fields.items.push_back(Value::map(
        {{"name", Value::string(redactor.hide(field->name()))}, {"type", Value::string(values::type_text(*field))}}));
  }
  return fields;
}

bool RowTable::add(const engine::Batch& batch) {
  fields_ = describe_fields(*batch.rows->schema(), redactor_);
  const auto matches = [&](const Value& cell) { return cell.text.contains(search_); };
  const int64_t unseen = search_.empty() ? std::min(to_skip_, batch.size()) : 0;
  to_skip_ -= unseen;
  for (int64_t offset = unseen; offset < batch.size(); offset += kSliceRows) {
    for (Value& row : text_rows(*batch.rows->Slice(offset, kSliceRows), redactor_)) {
      if (!std::ranges::any_of(row.items, matches)) continue;
      if (to_skip_ > 0) {
        --to_skip_;
        continue;
      }
      more_ = rows_.items.size() == kPageRows;
      if (more_) return false;
      for (Value& cell : row.items) cell.text = shortened(std::move(cell.text));
      rows_.items.push_back(std::move(row));
    }
  }
  return true;
}

Value RowTable::to_value() const {
  return Value::map({{"fields", fields_}, {"rows", rows_}, {"more", Value::boolean(more_)}});
}

}  // namespace headrace::designer
