#include "values/text_format.hpp"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "values/calendar.hpp"
#include "values/mixed_formats.hpp"
#include "values/scanner.hpp"

namespace headrace::values {
namespace {

// These live only as long as a run. Files are written without them.
constexpr std::string_view kPrefix = "headrace.source.";
/// Where a union's inputs differ in a key, the engine leaves the key with this ending in its place.
constexpr std::string_view kMixed = ".mixed";

std::string stored(const arrow::Field& field, std::string_view name) {
  return field.metadata() ? field.metadata()->Get(concat(kPrefix, name)).ValueOr("") : "";
}

/// The members other than the time zone. Each is stored as a digit, unless it has its default.
template <typename Format, typename Visit>
void each_choice(Format& format, Visit visit) {
  visit("date_order", format.date_order);
  visit("decimal_mark", format.decimal_mark);
  visit("epoch_unit", format.epoch_unit);
  visit("dialect", format.style);
  visit("comma_likely", format.comma_likely);
  visit("mixed_habits", format.mixed_habits);
  visit("truncate_timestamps", format.truncate_timestamps);
}

}  // namespace

bool TextFormat::same_options(TextFormat other) const {
  other.comma_likely = comma_likely;
  other.mixed_habits = mixed_habits;
  return *this == other;
}

void check_time_zone(const std::string& name) { Zone::named(name); }

std::shared_ptr<arrow::Field> with_text_format(const std::shared_ptr<arrow::Field>& field, const TextFormat& format,
                                               const std::string& source_step) {
  const auto metadata = std::make_shared<arrow::KeyValueMetadata>();
  const auto store = [&](std::string_view name, const std::string& value) {
    metadata->Append(concat(kPrefix, name), value);
  };
  store("step", source_step);
  store("field", field->name());
  if (!format.time_zone.empty()) store("time_zone", format.time_zone);
  each_choice(format, [&](std::string_view name, auto choice) {
    if (choice != decltype(choice){}) store(name, std::to_string(static_cast<int>(choice)));
  });
  return without_text_format(field)->WithMergedMetadata(metadata);
}

TextFormat text_format(const arrow::Field& field) {
  TextFormat format{.time_zone = stored(field, "time_zone")};
  each_choice(format, [&]<typename Choice>(std::string_view name, Choice& choice) {
    choice = static_cast<Choice>(digits_value(stored(field, name)));
  });
  format.comma_likely |= is_mixed(field, "comma_likely");
  format.mixed_habits |= is_mixed(field, "comma_likely") || is_mixed(field, "mixed_habits");
  return format;
}

bool is_mixed(const arrow::Field& field, std::string_view option) {
  return !stored(field, concat(option, kMixed)).empty();
}

std::optional<FieldSource> field_source(const arrow::Field& field) {
  FieldSource source{stored(field, "step"), stored(field, "field")};
  return source.step.empty() ? std::nullopt : std::optional(std::move(source));
}

std::shared_ptr<arrow::Field> without_text_format(const std::shared_ptr<arrow::Field>& field) {
  if (!field->metadata()) return field;
  const auto kept = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : field->metadata()->sorted_pairs()) {
    if (!key.starts_with(kPrefix)) kept->Append(key, value);
  }
  return kept->size() == 0 ? field->RemoveMetadata() : field->WithMetadata(kept);
}

}  // namespace headrace::values
