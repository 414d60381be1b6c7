#include "values/evidence.hpp"

#include <arrow/array/array_binary.h>

#include <algorithm>
#include <utility>

#include "values/arrays.hpp"
#include "values/scalars.hpp"
#include "values/times.hpp"

namespace headrace::values {

using std::to_underlying;

void Evidence::Sightings::add(std::string_view text) {
  if (count++ == 0) first = text;
}

bool Evidence::Tally::any() const { return by_answer[0] || leader() != 0; }

uint8_t Evidence::Tally::leader() const {
  const auto* most = std::ranges::max_element(by_answer.begin() + 1, by_answer.end(), {}, &Sightings::count);
  return *most ? static_cast<uint8_t>(most - by_answer.begin()) : 0;
}

const Evidence::Sightings* Evidence::Tally::rival() const {
  for (size_t answer = 1; answer < by_answer.size(); ++answer) {
    if (by_answer[answer] && answer != leader()) return &by_answer[answer];
  }
  return nullptr;
}

std::optional<std::string> Evidence::Tally::doubt(std::string_view choices) const {
  if (const Sightings* other = rival()) {
    return concat(quote(by_answer[leader()].first), " and ", quote(other->first), " disagree on ", choices);
  }
  if (!by_answer[0] || leader() != 0) return std::nullopt;
  return concat(quote(by_answer[0].first), " is ambiguous, and no other value shows ", choices);
}

Evidence::Evidence(const cql::Type& type, TextFormat format)
    : format_(std::move(format)),
      asks_mark_(is_number(type.kind) && format_.decimal_mark == DecimalMark::kUnknown),
      asks_order_(is_dated(type.kind) && format_.date_order == DateOrder::kUnknown),
      asks_unit_(type.kind == cql::Kind::kTimestamp && format_.epoch_unit == EpochUnit::kUnknown) {}

bool Evidence::open() const { return asks_mark_ || asks_order_ || asks_unit_; }

void Evidence::observe(const arrow::StringArray& texts) {
  const std::string_view all = all_bytes(texts);
  if (!open() || (asks_mark_ && !all.contains('.') && !all.contains(','))) return;
  // Once one number has shown that the point is the decimal mark, more plain ones are only counted.
  if (asks_mark_ && marks_.leader() == to_underlying(DecimalMark::kPoint) && !all.contains(',')) {
    marks_.by_answer[marks_.leader()].count += texts.length();
    skimmed_ = true;
    return;
  }
  for (int64_t row = 0; row < texts.length(); ++row) {
    const std::string_view text = texts.GetView(row);
    if ((!asks_mark_ && text.size() > 7 && text[4] == '-' && text[7] == '-') || texts.IsNull(row)) continue;
    asks_mark_ ? observe_number(trim(text)) : observe_time(trim(text));
  }
}

void Evidence::observe_number(std::string_view text) {
  const bool comma = text.contains(',');
  const bool point = text.contains('.');
  if (!comma && !point) return;
  const bool fits_point = read_numeral(text, DecimalMark::kPoint).has_value();
  const bool fits_comma = read_numeral(text, DecimalMark::kComma).has_value();
  if (fits_point && fits_comma) {
    (comma || format_.comma_likely ? marks_.by_answer[0] : presumed_).add(text);
    if (!comma) pointed_.add(text);
  } else if (fits_point || fits_comma) {
    marks_.by_answer[to_underlying(fits_point ? DecimalMark::kPoint : DecimalMark::kComma)].add(text);
    if (fits_comma && point) grouped_.add(text);
  }
}

void Evidence::observe_time(std::string_view text) {
  if (const std::optional<Numeral> count = read_epoch_count(text)) {
    if (asks_unit_) units_.by_answer[to_underlying(plausible_unit(*count))].add(text);
    return;
  }
  if (!asks_order_) return;
  Moment day_first;
  Moment month_first;
  const bool fits_day = read_moment(text, DateOrder::kDayFirst, day_first) == Fault::kNone;
  const bool fits_month = read_moment(text, DateOrder::kMonthFirst, month_first) == Fault::kNone;
  if (fits_day != fits_month) {
    orders_.by_answer[to_underlying(fits_day ? DateOrder::kDayFirst : DateOrder::kMonthFirst)].add(text);
  } else if (fits_day && day_first.days != month_first.days) {
    orders_.by_answer[0].add(text);
  }
}

bool Evidence::needs_whole_column() const {
  return orders_.any() || units_.any() || marks_.by_answer[to_underlying(DecimalMark::kComma)] ||
         (marks_.by_answer[0] && (marks_.leader() == 0 || !format_.comma_likely));
}

bool Evidence::presumes_point() const { return presumed_ && marks_.leader() != to_underlying(DecimalMark::kPoint); }

TextFormat Evidence::format() const {
  TextFormat settled = format_;
  if (asks_mark_) settled.decimal_mark = DecimalMark{marks_.leader()};
  if (asks_order_) settled.date_order = DateOrder{orders_.leader()};
  if (asks_unit_) settled.epoch_unit = EpochUnit{units_.leader()};
  return settled;
}

std::optional<std::string> Evidence::mark_doubt() const {
  constexpr std::string_view kChoices = "which is the decimal mark";
  const Sightings& commas = marks_.by_answer[to_underlying(DecimalMark::kComma)];
  const bool comma_leads = marks_.leader() == to_underlying(DecimalMark::kComma);
  // One stray `1,5` must not make every `1.234` a thousand times larger.
  if (comma_leads && pointed_ && (format_.mixed_habits || (!grouped_ && presumed_.count > commas.count))) {
    return concat(quote(pointed_.first), " and ", quote(commas.first), " disagree on ", kChoices);
  }
  // If no value has two readings, a stray one is just a bad value, and is rejected.
  if (!marks_.by_answer[0] && !(comma_leads && (presumed_ || skimmed_))) return std::nullopt;
  return marks_.doubt(kChoices);
}

std::optional<Diagnostic> Evidence::doubt() const {
  if (auto why = mark_doubt()) {
    return Diagnostic{*std::move(why), "set decimal_mark (--decimal-mark) to point or comma"};
  }
  if (auto why = orders_.doubt("whether the day or the month comes first")) {
    return Diagnostic{*std::move(why), "set date_order (--date-order) to dmy or mdy"};
  }
  if (auto why = units_.doubt("the unit of these times")) {
    return Diagnostic{
        *std::move(why),
        "set epoch_unit (--epoch-unit) to s, ms, us or ns; for dates such as 20270304, give a pattern in codecs"};
  }
  return std::nullopt;
}

}  // namespace headrace::values
