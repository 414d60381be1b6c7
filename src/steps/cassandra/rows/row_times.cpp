#include "steps/cassandra/rows/row_times.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <charconv>
#include <limits>

#include "base/arrow_status.hpp"
#include "cluster/limits.hpp"
#include "cql/wire.hpp"
#include "steps/schema/field_encoders.hpp"
#include "values/scanner.hpp"

namespace headrace::steps {
namespace {

constexpr std::string_view kTtlForms = "whole seconds up to 20 years, such as 3600, 90s, 2h or 7d";
constexpr std::string_view kTimestampForms = "an instant, or microseconds since 1970";

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<int32_t> parse_ttl(std::string_view text) {
  std::optional<int64_t> seconds = parse_integer(text);
  if (!seconds) {
    const auto duration = job::parse_duration(text);
    if (!duration || duration->count() % 1000 != 0) return {};
    seconds = duration->count() / 1000;
  }
  if (*seconds < 0 || *seconds > cluster::Limits::kLongestTtl) return {};
  return static_cast<int32_t>(*seconds);
}

/// The fourth to sixth digits of an instant's fraction of a second, which a CQL timestamp has no room for.
int64_t microseconds_of(std::string_view instant) {
  const size_t mark = instant.find_first_of(".,", instant.find(':'));
  if (mark == std::string_view::npos) return 0;
  std::string digits(instant.substr(mark + 1, instant.find_first_not_of("0123456789", mark + 1) - mark - 1));
  digits.resize(6, '0');
  return std::stoi(digits.substr(3));
}

std::vector<std::optional<int64_t>> parse_timestamps(const arrow::StringArray& texts, const values::Encoder& instants,
                                                     std::vector<values::Problem>& problems) {
  std::vector<std::optional<int64_t>> times(texts.length());
  std::shared_ptr<arrow::BinaryArray> milliseconds;
  for (int64_t row = 0; row < texts.length(); ++row) {
    const std::string_view text = texts.IsNull(row) ? "" : values::trim(texts.GetView(row));
    if (text.empty()) continue;
    std::optional<int64_t>& time = times[row] = parse_integer(text);
    if (!time) {
      if (!milliseconds) milliseconds = instants.encode(texts).array;
      int64_t whole = 0;
      if (milliseconds->IsValid(row) &&
          !__builtin_mul_overflow(cql::load<int64_t>(milliseconds->GetView(row).data()), 1000, &whole) &&
          !__builtin_add_overflow(whole, microseconds_of(text), &whole)) {
        time = whole;
      }
    }
    if (!time || *time == std::numeric_limits<int64_t>::min()) {  // Cassandra keeps the least for "no timestamp".
      problems.push_back({row, concat("timestamp: ", quote(text), " is not ", kTimestampForms)});
    }
  }
  return times;
}

Error neither(const std::string& option, const std::string& text, std::string_view forms, const arrow::Schema& schema) {
  return option_error(option, concat(option, " ", quote(text), " is neither a field of the input nor ", forms),
                      did_you_mean(text, schema.field_names()));
}

}  // namespace

std::optional<RowTimes::Field> RowTimes::find(const arrow::Schema& schema, const std::string& name) {
  const int index = name.empty() ? -1 : schema.GetFieldIndex(name);
  if (index < 0) return {};
  return Field{index, values::Formatter(*schema.field(index), values::Syntax::kText)};
}

RowTimes::RowTimes(const arrow::Schema& schema, const RowOptions& options)
    : ttl_field_(find(schema, options.ttl)), timestamp_field_(find(schema, options.timestamp)) {
  if (schema.num_fields() == 0) return;
  if (!options.ttl.empty() && !ttl_field_) {
    ttl_ = parse_ttl(options.ttl);
    if (!ttl_) throw neither("ttl", options.ttl, kTtlForms, schema);
  }
  if (options.timestamp.empty()) return;

  values::TextFormat format;
  if (timestamp_field_) format = values::text_format(*schema.field(timestamp_field_->index));
  format.truncate_timestamps = true;
  instants_.emplace(arrow::Field("timestamp", arrow::utf8()), cql::Type{.kind = cql::Kind::kTimestamp}, format);
  if (timestamp_field_) return;

  arrow::StringBuilder constant;
  must(constant.Append(options.timestamp));
  std::vector<values::Problem> problems;
  timestamp_ = parse_timestamps(arrow::StringArray(must(constant.Finish())->data()), *instants_, problems).front();
  if (!timestamp_ || !problems.empty()) throw neither("timestamp", options.timestamp, kTimestampForms, schema);
}

std::vector<std::optional<int32_t>> RowTimes::ttls(const arrow::RecordBatch& rows,
                                                   std::vector<engine::Reject>& rejects) const {
  std::vector<std::optional<int32_t>> ttls(ttl_ || ttl_field_ ? rows.num_rows() : 0, ttl_);
  if (!ttl_field_) return ttls;
  const auto texts = ttl_field_->text.format(*rows.column(ttl_field_->index));
  std::vector<values::Problem> problems;
  for (int64_t row = 0; row < texts->length(); ++row) {
    const std::string_view text = texts->IsNull(row) ? "" : values::trim(texts->GetView(row));
    if (text.empty()) continue;
    ttls[row] = parse_ttl(text);
    if (!ttls[row]) problems.push_back({row, concat("ttl: ", quote(text), " is not ", kTtlForms)});
  }
  add_rejects(std::move(problems), rejects);
  return ttls;
}

std::vector<std::optional<int64_t>> RowTimes::timestamps(const arrow::RecordBatch& rows,
                                                         std::vector<engine::Reject>& rejects) const {
  if (!timestamp_field_) return std::vector(timestamp_ ? rows.num_rows() : 0, timestamp_);
  std::vector<values::Problem> problems;
  const auto texts = timestamp_field_->text.format(*rows.column(timestamp_field_->index));
  auto times = parse_timestamps(*texts, *instants_, problems);
  add_rejects(std::move(problems), rejects);
  return times;
}

}  // namespace headrace::steps
