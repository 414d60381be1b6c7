#pragma once

// How fields go into DuckDB and come out again with their values unchanged.

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cql/type.hpp"
#include "steps/sql/number_text.hpp"
#include "values/fields.hpp"

namespace headrace::steps {

using ArrayPtr = std::shared_ptr<arrow::Array>;

/// An incoming field as SQL sees it.
class SqlInput {
 public:
  /// The digits that a query is checked with, before any row is seen.
  static constexpr Digits kTypicalDigits{.whole = 1, .places = 2};

  /// A field that is not `computed` on is only handed through, in a form that holds its every value.
  SqlInput(values::FieldPtr field, bool computed);

  [[nodiscard]] const values::FieldPtr& field() const { return field_; }
  /// Whether SQL computes on decimals in it. They become a DECIMAL, whose places depend on the values.
  [[nodiscard]] bool has_decimals() const { return has_decimals_; }
  [[nodiscard]] bool has_varints() const { return has_varints_; }
  /// Whether it is one decimal a row, and not a collection of them.
  [[nodiscard]] bool is_decimal() const { return has_decimals_ && type_->kind == cql::Kind::kDecimal; }

  /// The room that the column's decimals need.
  [[nodiscard]] Digits measure(const ArrayPtr& column) const;
  /// Throws Error if a value is too big for SQL.
  [[nodiscard]] ArrayPtr to_sql(const ArrayPtr& column, const Digits& digits) const;

 private:
  values::FieldPtr field_;
  std::optional<cql::Type> type_;
  bool computed_;
  bool has_decimals_ = false;
  bool has_varints_ = false;
};

/// One column for each input, as a table takes them. With no `columns`, a batch of no rows.
std::shared_ptr<arrow::RecordBatch> sql_rows(std::span<const SqlInput> inputs, const std::vector<ArrayPtr>& columns,
                                             std::span<const Digits> digits);
/// The same with no rows and typical digits.
std::shared_ptr<arrow::RecordBatch> sql_layout(std::span<const SqlInput> inputs);

/// A column of a query's result as the next step sees it. `result` is its field in the planning database.
class SqlResult {
 public:
  /// A computed column, of a query over `inputs`. Unless the author `cast` it, a number that stems from exact text is
  /// exact text again. Throws Error if no field can hold the type.
  SqlResult(const arrow::Field& result, std::span<const SqlInput> inputs, bool cast);
  /// A column that hands on the values of `origin`, and so takes its type and metadata.
  SqlResult(const arrow::Field& result, const values::FieldPtr& origin);

  [[nodiscard]] const values::FieldPtr& field() const { return field_; }
  [[nodiscard]] ArrayPtr from_sql(const ArrayPtr& column) const;

 private:
  [[nodiscard]] ArrayPtr restored(const ArrayPtr& column) const;

  values::FieldPtr field_;
  std::optional<cql::Type> type_;
  bool numbers_as_text_ = false;
  bool is_computed_ = false;
};

}  // namespace headrace::steps
