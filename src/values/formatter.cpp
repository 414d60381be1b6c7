#include "values/formatter.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/extension_type.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "values/arrays.hpp"
#include "values/durations.hpp"
#include "values/fields.hpp"
#include "values/json_text.hpp"
#include "values/numbers.hpp"
#include "values/scalars.hpp"
#include "values/times.hpp"

namespace headrace::values {
namespace {

using arrow::Type;
using cql::Kind;
using Texts = std::shared_ptr<arrow::StringArray>;

enum class Notation : uint8_t { kText, kJson, kCql };

bool needs_json_escape(char c) { return static_cast<uint8_t>(c) < 0x20 || c == '"' || c == '\\'; }

bool any_needs_json_escape(std::string_view bytes) {
  constexpr size_t kBlock = 64;  // The compiler gives a loop of a fixed length vector instructions.
  uint8_t found = 0;
  for (; bytes.size() >= kBlock; bytes.remove_prefix(kBlock)) {
    for (size_t i = 0; i < kBlock; ++i) found |= static_cast<uint8_t>(needs_json_escape(bytes[i]));
  }
  return found != 0 || std::ranges::any_of(bytes, needs_json_escape);
}

/// The array's values if they are floats that need no dressing, as an embedding's thousands are. Otherwise none.
std::span<const float> finite_floats(const arrow::Array& array) {
  if (array.type_id() != Type::FLOAT || array.null_count() != 0) return {};
  const std::span floats(array.data()->GetValues<float>(1), static_cast<size_t>(array.length()));
  return std::ranges::all_of(floats, [](float value) { return std::isfinite(value); }) ? floats : floats.first(0);
}

/// `write(row, out)` appends each value that is not null.
template <typename Write>
Texts each_row(const arrow::Array& array, size_t expected_bytes, Write write) {
  BytesBuilder builder(array.length(), expected_bytes);
  const bool has_nulls = array.null_count() != 0;
  for (int64_t row = 0; row < array.length(); ++row) {
    if (has_nulls && array.IsNull(row)) {
      builder.end_null();
    } else {
      write(row, builder.bytes());
      builder.end_row();
    }
  }
  return builder.finish_text();
}

/// `write(value, out)` does so for an array of fixed-width values, whose texts are about `width` long.
template <typename Value, typename Write>
Texts each_value(const arrow::Array& array, size_t width, Write write) {
  const auto* values = array.data()->GetValues<Value>(1);
  return each_row(array, static_cast<size_t>(array.length()) * width,
                  [&](int64_t row, std::string& out) { write(values[row], out); });
}

template <typename Write>
Texts each_text(const arrow::Array& array, size_t growth, Write write) {
  const auto& texts = static_cast<const arrow::BinaryArray&>(array);
  return each_row(array, all_bytes(texts).size() * growth + 2 * static_cast<size_t>(array.length()),
                  [&](int64_t row, std::string& out) { write(texts.GetView(row), out); });
}

template <typename Integer>
Texts integers(const arrow::Array& array) {
  return each_value<Integer>(array, 6, append_integer);
}

template <typename Arrow>
int tick_digits(const arrow::Array& array) {
  return 3 * static_cast<const Arrow&>(*array.type()).unit();
}

Texts decimals(const arrow::Array& array) {
  const auto& type = static_cast<const arrow::DecimalType&>(*array.type());
  const auto& values = static_cast<const arrow::FixedSizeBinaryArray&>(array);
  return each_row(array, static_cast<size_t>(array.length()) * 8, [&](int64_t row, std::string& out) {
    const std::string_view little_endian = values.GetView(row);
    std::array<char, 32> bytes;
    std::ranges::reverse_copy(little_endian, bytes.begin());
    append_numeral(*wire_numeral({bytes.data(), little_endian.size()}, type.scale()), out);
  });
}

Texts durations(const arrow::Array& array) {
  using DayTime = arrow::DayTimeIntervalType::DayMilliseconds;
  using MonthDayNanos = arrow::MonthDayNanoIntervalType::MonthDayNanos;
  switch (array.type_id()) {
    case Type::INTERVAL_MONTHS:
      return each_value<int32_t>(array, 8, [](int32_t months, std::string& out) { append_duration({months}, out); });
    case Type::INTERVAL_DAY_TIME:
      return each_value<DayTime>(array, 8, [](DayTime value, std::string& out) {
        append_duration({0, value.days, __int128{value.milliseconds} * 1'000'000}, out);
      });
    case Type::INTERVAL_MONTH_DAY_NANO:
      return each_value<MonthDayNanos>(array, 8, [](MonthDayNanos value, std::string& out) {
        append_duration({value.months, value.days, value.nanoseconds}, out);
      });
    default: {
      const int64_t nanos = power_of_ten(9 - tick_digits<arrow::DurationType>(array));
      return each_value<int64_t>(
          array, 8, [&](int64_t count, std::string& out) { append_duration({0, 0, __int128{count} * nanos}, out); });
    }
  }
}

/// Writes columns in one notation. The Arrow type decides how a value is read, and the CQL type how it is dressed.
class Writer {
 public:
  Writer(Notation notation, Spelling spelling) : notation_(notation), spelling_(std::move(spelling)) {}

  [[nodiscard]] Texts write(const arrow::Array& wrapped, const cql::Type& type) const {
    const ArrayPtr array = plain(wrapped);
    if (!is_nested(type.kind)) return dress(bare(*array, type.kind), type.kind);
    const bool cql = notation_ != Notation::kJson && spelling_.format.style == TextStyle::kCqlsh;
    const Writer inner(cql ? Notation::kCql : Notation::kJson, spelling_.nested());
    if (type.kind == Kind::kMap) return inner.maps(*array, type);
    return is_record(type.kind) ? inner.records(*array, type) : inner.sequences(*array, type);
  }

 private:
  [[nodiscard]] bool cql() const { return notation_ == Notation::kCql; }
  [[nodiscard]] std::string_view comma() const { return cql() ? ", " : ","; }
  [[nodiscard]] std::string_view colon() const { return cql() ? ": " : ":"; }

  void append_part(const arrow::StringArray& parts, int64_t index, std::string& out) const {
    if (parts.IsValid(index)) {
      out += parts.GetView(index);
    } else if (!cql()) {  // cqlsh reads and writes a null as nothing.
      out += "null";
    }
  }

  [[nodiscard]] Texts bare(const arrow::Array& array, Kind kind) const {
    const TextFormat& format = spelling_.format;
    switch (array.type_id()) {
      case Type::STRING:
        return std::make_shared<arrow::StringArray>(array.data());
      case Type::NA:
        return each_row(array, 0, [](int64_t, std::string&) {});
      case Type::BOOL:
        return booleans(static_cast<const arrow::BooleanArray&>(array));
      case Type::INT8:
        return integers<int8_t>(array);
      case Type::INT16:
        return integers<int16_t>(array);
      case Type::INT32:
        return integers<int32_t>(array);
      case Type::INT64:
        return integers<int64_t>(array);
      case Type::UINT8:
        return integers<uint8_t>(array);
      case Type::UINT16:
        return integers<uint16_t>(array);
      case Type::UINT32:
        return integers<uint32_t>(array);
      case Type::UINT64:
        return each_value<uint64_t>(array, 8, [](uint64_t value, std::string& out) { out += std::to_string(value); });
      case Type::FLOAT:
        return each_value<float>(array, 8, append_real<float>);
      case Type::DOUBLE:
        return each_value<double>(array, 10, append_real<double>);
      case Type::BINARY:
        return bytes(array, kind);
      case Type::DATE32:
        return each_value<int32_t>(array, 10,
                                   [&](int32_t days, std::string& out) { append_date(days, format.date_order, out); });
      case Type::TIME32:
        return times<int32_t>(array);
      case Type::TIME64:
        return times<int64_t>(array);
      case Type::TIMESTAMP:
        return timestamps(array);
      default:
        return arrow::is_decimal(array.type_id()) ? decimals(array) : durations(array);
    }
  }

  [[nodiscard]] Texts booleans(const arrow::BooleanArray& array) const {
    const bool capital = spelling_.format.style == TextStyle::kCqlsh && notation_ != Notation::kJson;
    const std::array<std::string_view, 2> words = {capital ? "False" : "false", capital ? "True" : "true"};
    return each_row(array, static_cast<size_t>(array.length()) * 5,
                    [&](int64_t row, std::string& out) { out += words[array.Value(row) ? 1 : 0]; });
  }

  [[nodiscard]] Texts bytes(const arrow::Array& array, Kind kind) const {
    if (is_uuid(kind)) return each_text(array, 3, append_uuid);
    if (spelling_.format.style == TextStyle::kDsbulk) return each_text(array, 2, append_base64);
    return each_text(array, 2, [](std::string_view value, std::string& out) { append_hex(value, out += "0x"); });
  }

  template <typename Count>
  static Texts times(const arrow::Array& array) {
    const int digits = tick_digits<arrow::TimeType>(array);
    return each_value<Count>(array, 18, [&](Count count, std::string& out) { append_time({count, digits}, out); });
  }

  [[nodiscard]] Texts timestamps(const arrow::Array& array) const {
    const int digits = tick_digits<arrow::TimestampType>(array);
    const bool zoned = !static_cast<const arrow::TimestampType&>(*array.type()).timezone().empty();
    const std::optional<Zone> zone = zoned ? std::optional(spelling_.zone) : std::nullopt;
    return each_value<int64_t>(array, 21 + static_cast<size_t>(digits), [&](int64_t count, std::string& out) {
      append_timestamp({count, digits}, spelling_.format, zone, out);
    });
  }

  /// Gives bare texts the quotes or the decimal mark that they need.
  [[nodiscard]] Texts dress(const Texts& texts, Kind kind) const {
    const bool number =
        is_number(kind) || (kind == Kind::kTimestamp && spelling_.format.epoch_unit != EpochUnit::kUnknown);
    if (notation_ == Notation::kText) {
      const bool commas = spelling_.format.decimal_mark == DecimalMark::kComma;
      if (!commas || (!is_real(kind) && kind != Kind::kDecimal)) return texts;
      return each_text(*texts, 1, [](std::string_view text, std::string& out) {
        for (const char c : text) out += c == '.' ? ',' : c;
      });
    }
    if (kind == Kind::kBoolean || (is_whole(kind) && kind != Kind::kVarint)) return texts;
    if (cql()) {
      if (number || is_uuid(kind) || is_bytes(kind) || kind == Kind::kDuration) return texts;
      return each_text(*texts, 1, [](std::string_view text, std::string& out) { out += cql::string_literal(text); });
    }
    const std::string_view all = all_bytes(*texts);
    if (is_real(kind) && !all.contains('N') && !all.contains('I')) return texts;
    if (number) {  // JSON has no NaN or infinity, so they are strings.
      return each_text(*texts, 1, [](std::string_view text, std::string& out) {
        if (is_json_number(text)) {
          out += text;
        } else {
          append_json_string(text, out);
        }
      });
    }
    if (any_needs_json_escape(all)) return each_text(*texts, 1, append_json_string);
    return each_text(*texts, 1, [](std::string_view text, std::string& out) { ((out += '"') += text) += '"'; });
  }

  [[nodiscard]] Texts sequences(const arrow::Array& array, const cql::Type& type) const {
    const Lists lists(array);
    const std::string_view brackets = cql() && type.kind == Kind::kSet ? "{}" : "[]";
    // DSBulk cuts a vector at each comma that has a space after it, and at no other.
    const bool spaced = type.kind == Kind::kVector && spelling_.format.style == TextStyle::kDsbulk;
    const auto each = [&](size_t bytes, auto append) {
      return joined(array, lists, brackets, bytes, [&](int64_t index, std::string& out) {
        if (spaced && out.back() == ',') out += ' ';
        append(index, out);
      });
    };
    if (const std::span floats = finite_floats(*lists.values); !floats.empty()) {
      return each(floats.size() * 10, [&](int64_t index, std::string& out) { append_real(floats[index], out); });
    }
    const Texts elements = write(*lists.values, type.elements[0]);
    return each(all_bytes(*elements).size(),
                [&](int64_t index, std::string& out) { append_part(*elements, index, out); });
  }

  [[nodiscard]] Texts maps(const arrow::Array& array, const cql::Type& type) const {
    const Lists lists(array);
    const auto& entries = static_cast<const arrow::StructArray&>(*lists.values);
    const Texts keys = write(*entries.field(0), type.elements[0]);
    const Texts values = write(*entries.field(1), type.elements[1]);
    return joined(array, lists, "{}", all_bytes(*keys).size() + all_bytes(*values).size(),
                  [&](int64_t index, std::string& out) {
                    const std::string_view key = keys->GetView(index);
                    if (cql() || key.starts_with('"')) {
                      out += key;
                    } else {
                      append_json_string(key, out);
                    }
                    append_part(*values, index, out += colon());
                  });
  }

  template <typename Write>
  Texts joined(const arrow::Array& array, const Lists& lists, std::string_view brackets, size_t bytes,
               Write item) const {
    const auto marks = static_cast<size_t>(2 * (lists.values->length() + array.length()));
    return each_row(array, bytes + marks, [&](int64_t row, std::string& out) {
      const auto [begin, end] = lists.rows[static_cast<size_t>(row)];
      out += brackets[0];
      for (int64_t index = begin; index < end; ++index) item(index, index == begin ? out : out += comma());
      out += brackets[1];
    });
  }

  [[nodiscard]] Texts records(const arrow::Array& array, const cql::Type& type) const {
    const bool tuple = type.kind == Kind::kTuple;
    const std::string_view brackets = !tuple ? "{}" : cql() ? "()" : "[]";
    std::vector<std::pair<std::string, Texts>> fields;
    size_t bytes = 0;
    for (size_t i = 0; i < type.elements.size(); ++i) {
      std::string before(i == 0 ? "" : comma());
      if (!tuple) {
        const std::string& name = type.fields[i];
        if (cql() && name.find_first_of("\"',:{}[]() ") == std::string::npos) {
          before += name;
        } else {
          append_json_string(name, before);
        }
        before += colon();
      }
      Texts texts = write(*static_cast<const arrow::StructArray&>(array).field(static_cast<int>(i)), type.elements[i]);
      bytes += all_bytes(*texts).size() + (before.size() + 2) * static_cast<size_t>(array.length());
      fields.emplace_back(std::move(before), std::move(texts));
    }
    return each_row(array, bytes, [&](int64_t row, std::string& out) {
      out += brackets[0];
      for (const auto& [before, texts] : fields) append_part(*texts, row, out += before);
      out += brackets[1];
    });
  }

  Notation notation_;
  Spelling spelling_;
};

bool is_json_already(const arrow::DataType& type) {
  return type.id() == Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.json";
}

}  // namespace

struct Formatter::Plan {
  cql::Type type;
  Writer writer;
};

Formatter::Formatter(const arrow::Field& field, Syntax syntax, const TextFormat& format)
    : Formatter(field.type(), is_wire(field) ? cql::Type{.kind = Kind::kBlob} : cql_type(field), syntax, format) {}

Formatter::Formatter(const TypePtr& from, const cql::Type& type, Syntax syntax, const TextFormat& format) {
  const Notation notation = syntax == Syntax::kText || is_json_already(*from) ? Notation::kText : Notation::kJson;
  plan_ = std::make_shared<Plan>(type, Writer(notation, Spelling(format)));
}

Texts Formatter::format(const arrow::Array& column) const { return plan_->writer.write(column, plan_->type); }

void append_json_string(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  out += '"';
  for (Scanner in(text); !in.at_end();) {
    out += in.take_while([](char c) { return !needs_json_escape(c); });
    if (in.at_end()) break;
    const std::string_view special = in.take(1);
    if (const size_t index = kSpecial.find(special); index != kSpecial.npos) {
      (out += '\\') += kNames[index];
    } else {
      append_hex(special, out += "\\u00");
    }
  }
  out += '"';
}

}  // namespace headrace::values
