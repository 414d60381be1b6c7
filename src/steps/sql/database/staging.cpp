#include "steps/sql/database/staging.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/concatenate.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/arrow_status.hpp"
#include "base/text.hpp"
#include "steps/sql/number_text.hpp"
#include "values/arrays.hpp"
#include "values/durations.hpp"
#include "values/fields.hpp"
#include "values/formatter.hpp"
#include "values/json_text.hpp"
#include "values/scanner.hpp"

namespace headrace::steps {
namespace {

using cql::Kind;
using values::ArrayPtr;

constexpr int64_t kNanosInSecond = 1'000'000'000;

/// `14 months 3 days 60.500000000 seconds`, from CQL's spelling.
ArrayPtr as_intervals(const arrow::StringArray& durations) {
  values::BytesBuilder texts(durations.length(), 0);
  for (const std::optional<std::string_view> text : durations) {
    std::string wire;
    if (!text || values::parse_duration(*text, wire) != values::Fault::kNone) {
      texts.end_null();
      continue;
    }
    const auto [months, days, nanos] = values::wire_duration(wire);
    const __int128 size = nanos < 0 ? -nanos : nanos;
    texts.bytes() +=
        concat(months, " months ", days, " days ", nanos < 0 ? "-" : "", static_cast<int64_t>(size / kNanosInSecond),
               '.', concat(static_cast<int64_t>(size % kNanosInSecond) + kNanosInSecond).substr(1), " seconds");
    texts.end_row();
  }
  return texts.finish_text();
}

/// Why a decimal does not fit, or nothing.
std::string number_fault(std::string_view text, const Storage& storage) {
  const std::string identity = values::number_identity(text);
  const size_t exponent = identity.find('e');
  if (exponent == std::string::npos) return {};
  const int64_t digits = static_cast<int64_t>(exponent) - (identity.starts_with('-') ? 1 : 0);
  const int64_t places = -std::stoll(identity.substr(exponent + 1));
  if (digits > storage.significant_digits.value_or(digits)) return concat(*storage.significant_digits, " digits");
  if (places > storage.places.value_or(places)) return concat(*storage.places, " digits after the point");
  if (digits - places > storage.whole_digits.value_or(INT64_MAX)) {
    return concat(*storage.whole_digits, " digits before the point");
  }
  return {};
}

/// Whether the text is a number, and not as SQLite would give that number back.
bool would_be_respelt(std::string_view text, const Storage& storage) {
  const std::string_view number = values::trim(text);
  const bool is_number = number.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
                         values::read_numeral(number, values::DecimalMark::kPoint);
  if (!is_number) return false;
  int64_t whole = 0;
  std::from_chars(text.begin(), text.end(), whole);
  if (text == std::to_string(whole)) return false;
  const bool is_plain_fraction = values::is_json_number(text) && text.contains('.') && !text.ends_with('0') &&
                                 !text.contains("0.0000") && text.find_first_of("eE") == std::string_view::npos;
  return !is_plain_fraction || !number_fault(text, storage).empty();
}

std::string text_fault(std::string_view text, Kind kind, const Storage& storage) {
  if (kind == Kind::kDecimal) return storage.places || storage.significant_digits ? number_fault(text, storage) : "";
  if (const size_t point = text.find('.'); storage.places && point != std::string::npos) {
    const std::string_view fraction =
        text.substr(point + 1, text.find_first_not_of("0123456789", point + 1) - point - 1);
    if (fraction.find_first_not_of('0', *storage.places) != std::string::npos) {
      return concat(*storage.places, " digits of a second");
    }
  }
  if (storage.respells_numbers && would_be_respelt(text, storage)) return "such a text only as a number, unlike TEXT";
  if (!storage.has_nul && text.contains('\0')) return "no NUL character";
  if (storage.characters && std::cmp_greater(count_characters(text), *storage.characters)) {
    return concat(*storage.characters, " characters");
  }
  return {};
}

template <typename Array>
void find_nans(const arrow::Array& column, std::vector<values::Problem>& problems) {
  const auto* numbers = dynamic_cast<const Array*>(&column);
  for (int64_t row = 0; numbers != nullptr && row < numbers->length(); ++row) {
    if (numbers->IsValid(row) && std::isnan(numbers->Value(row))) problems.push_back({row, "it holds no NaN"});
  }
}

values::ArrowColumn staged_values(const arrow::Array& column, const cql::Type& type, const Storage& storage) {
  values::ArrowColumn result{values::plain(column)};
  const arrow::Type::type id = result.array->type_id();
  if (!storage.has_nan) {
    find_nans<arrow::DoubleArray>(*result.array, result.problems);
    find_nans<arrow::FloatArray>(*result.array, result.problems);
  }
  const bool native =
      id == arrow::Type::BOOL || type.kind == Kind::kBlob || arrow::is_signed_integer(id) || arrow::is_floating(id);
  if (native && !storage.is_json) return result;

  // Text for a JSON column is taken to be JSON already.
  const bool to_json = storage.is_json && type.kind != Kind::kText;
  result.array =
      values::Formatter(column.type(), type, to_json ? values::Syntax::kJson : values::Syntax::kText).format(column);
  if (type.kind == Kind::kDuration && storage.places) {
    result.array = as_intervals(static_cast<const arrow::StringArray&>(*result.array));
  }
  const auto& texts = static_cast<const arrow::StringArray&>(*result.array);
  for (int64_t row = 0; row < texts.length(); ++row) {
    if (texts.IsNull(row)) continue;
    const std::string fault = text_fault(texts.GetView(row), type.kind, storage);
    if (!fault.empty())
      result.problems.push_back({row, concat(quote(texts.GetView(row)), " does not fit: it holds ", fault)});
  }
  return result;
}

/// `{"a","b"}`.
ArrayPtr as_literals(const arrow::ListArray& lists, const arrow::Array& elements) {
  const bool is_blob = elements.type_id() == arrow::Type::BINARY;
  const auto texts = values::Formatter(*arrow::field("", elements.type()), values::Syntax::kText).format(elements);
  values::BytesBuilder literals(lists.length(), 0);
  for (int64_t row = 0; row < lists.length(); ++row) {
    std::string& out = literals.bytes() += '{';
    for (int32_t i = lists.value_offset(row); i < lists.value_offset(row + 1); ++i) {
      out += i == lists.value_offset(row) ? "\"" : ",\"";
      out += is_blob ? R"(\\)" : "";
      for (const char c : texts->GetView(i).substr(is_blob ? 1 : 0))
        out.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
      out += '"';
    }
    out += '}';
    lists.IsNull(row) ? literals.end_null() : literals.end_row();
  }
  return literals.finish_text();
}

}  // namespace

values::ArrowColumn staged(const arrow::Field& field, const arrow::Array& column, const Storage& storage) {
  const cql::Type type = values::cql_type(field);
  if (!storage.is_array) return staged_values(column, type, storage);

  // A slice still holds the elements of the rows around it, until it is copied.
  const auto lists = std::static_pointer_cast<arrow::ListArray>(must(arrow::Concatenate({values::plain(column)})));
  values::ArrowColumn result = staged_values(*lists->values(), type.elements.front(), storage);
  const std::span offsets(lists->raw_value_offsets(), lists->length());
  for (auto& problem : result.problems)
    problem.row = std::ranges::upper_bound(offsets, problem.row) - offsets.begin() - 1;
  const auto repeats = std::ranges::unique(result.problems, {}, &values::Problem::row);
  result.problems.erase(repeats.begin(), repeats.end());
  if (!storage.takes_lists) return {as_literals(*lists, *result.array), std::move(result.problems)};
  result.array = std::make_shared<arrow::ListArray>(arrow::list(result.array->type()), lists->length(),
                                                    lists->value_offsets(), result.array, lists->null_bitmap());
  return result;
}

}  // namespace headrace::steps
