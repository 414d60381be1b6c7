#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace headrace::values {

enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst, kYearFirst };
enum class DecimalMark : uint8_t { kUnknown, kPoint, kComma };
enum class EpochUnit : uint8_t { kUnknown, kSeconds, kMilliseconds, kMicroseconds, kNanoseconds };

/// Whose spellings are read and written. Collections are always read both as JSON and as CQL literals.
enum class TextStyle : uint8_t {
  kStandard,  ///< ISO 8601 times, `0x` blobs, collections as JSON.
  kCqlsh,     ///< `2027-03-04 10:00:00.000+0000`, `True`, collections as CQL literals.
  kDsbulk,    ///< Base64 blobs, collections as JSON.
};

/// How values are spelt as text. What is left unknown is never guessed: Evidence settles it for a whole column.
/// The members have the names of the file steps' options, which messages refer to.
struct TextFormat {
  DateOrder date_order = DateOrder::kUnknown;
  DecimalMark decimal_mark = DecimalMark::kUnknown;
  EpochUnit epoch_unit = EpochUnit::kUnknown;
  std::string time_zone;  ///< Of times that name none: `Europe/Oslo` or `+01:00`. Empty is UTC.
  TextStyle style = TextStyle::kStandard;
  /// The file is of a kind that often has decimal commas, as one with semicolons is. `1.234` then needs evidence too.
  bool comma_likely = false;
  /// The values are JSON's, or of files of several kinds. So a decimal comma in one does not tell what `1.234` means.
  bool mixed_habits = false;
  /// Digits of a timestamp beyond the millisecond are dropped. Otherwise they are a problem.
  bool truncate_timestamps = false;

  bool operator==(const TextFormat&) const = default;
  /// Whether they differ at most in what was guessed from the kinds of their files.
  [[nodiscard]] bool same_options(TextFormat other) const;
};

/// Throws Error unless `name` is a time zone.
void check_time_zone(const std::string& name);

/// A source's field, with the format of its values and the name of the step that can read it ahead.
std::shared_ptr<arrow::Field> with_text_format(const std::shared_ptr<arrow::Field>& field, const TextFormat& format,
                                               const std::string& source_step);
/// The default format if the field has none.
TextFormat text_format(const arrow::Field& field);

struct FieldSource {
  std::string step;
  std::string field;  ///< Its name in that step, whatever it has been renamed to.
};
std::optional<FieldSource> field_source(const arrow::Field& field);

/// The field without what with_text_format added, as a file should store it.
std::shared_ptr<arrow::Field> without_text_format(const std::shared_ptr<arrow::Field>& field);

}  // namespace headrace::values
