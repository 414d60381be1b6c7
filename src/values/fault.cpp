#include "values/fault.hpp"

#include "base/error.hpp"

namespace headrace::values {
namespace {

using cql::Kind;

std::string_view expected_form(Kind kind) {
  switch (kind) {
    case Kind::kBlob:
    case Kind::kCustom:
      return " (expected 0x and pairs of hex digits; the codecs option reads other forms)";
    case Kind::kDuration:
      return " (expected a form such as 1h30m or PT1H30M)";
    default:
      return {};
  }
}

std::string_view lost_part(Kind kind) {
  switch (kind) {
    case Kind::kTimestamp:
      return "holds milliseconds (truncate_timestamps drops the rest)";
    case Kind::kDate:
      return "holds no time of day";
    case Kind::kTime:
    case Kind::kDuration:
      return "holds nanoseconds";
    default:
      return "would round it";
  }
}

}  // namespace

std::string type_name(const cql::Type& type) {
  constexpr std::string_view kFrozen = "frozen<";
  const std::string text = type.text();
  return text.starts_with(kFrozen) ? text.substr(kFrozen.size(), text.size() - kFrozen.size() - 1) : text;
}

std::string explain(Fault fault, std::string_view text, const cql::Type& type) {
  const std::string value = quote(text);
  const std::string name = type_name(type);
  const std::string invalid = concat(value, " is not a valid ", name);
  switch (fault) {
    case Fault::kNone:
    case Fault::kMalformed:
      break;
    case Fault::kOutOfRange:
      return concat(value, " is out of range for ", name);
    case Fault::kFraction:
      return invalid + ": it is not a whole number";
    case Fault::kTooManyDigits:
      return concat(invalid, ": it has more than ", kMaxDigits, " digits");
    case Fault::kTooPrecise:
      return concat(value, " is too precise for ", name, ", which ", lost_part(type.kind));
    case Fault::kNotUtf8:
      return concat("a value of ", text.size(), " bytes is not valid ", name, ": it is not UTF-8");
    case Fault::kNotAscii:
      return concat(value, " is not valid ascii");
    case Fault::kNotVersion1:
      return invalid + ": it is not a version 1 UUID";
    case Fault::kShortYear:
      return invalid + ": its century is unknown (a pattern in the codecs option reads two-digit years)";
    case Fault::kSkippedTime:
      return invalid + ": the clocks of its time zone skipped that time";
    case Fault::kRepeatedTime:
      return invalid + ": the clocks of its time zone showed that time twice, so it needs an offset";
    case Fault::kNeedsDateOrder:
      return concat(value, " is an ambiguous ", name, ": set date_order to dmy or mdy");
    case Fault::kNeedsDecimalMark:
      return concat(value, " is an ambiguous ", name,
                    ": set decimal_mark to point or comma, or spell it so that it has one meaning");
    case Fault::kNeedsEpochUnit:
      return concat(value, " is an ambiguous ", name, ": set epoch_unit to s, ms, us or ns");
  }
  return concat(invalid, expected_form(type.kind));
}

}  // namespace headrace::values
