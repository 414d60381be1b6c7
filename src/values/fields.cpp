#include "values/fields.hpp"

#include <arrow/extension/uuid.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include <optional>
#include <vector>

#include "base/error.hpp"
#include "values/arrays.hpp"
#include "values/formatter.hpp"
#include "values/literals.hpp"
#include "values/parts.hpp"
#include "values/scalars.hpp"
#include "values/text_format.hpp"

namespace headrace::values {
namespace {

using arrow::Type;
using cql::Kind;

constexpr std::string_view kTypeKey = "cql.type";
constexpr std::string_view kWireKey = "cql.wire";
/// Before a user type's name. The value is a JSON array: its keyspace, and then each field's name and type.
constexpr std::string_view kUserTypeKey = "cql.user_type.";

std::optional<std::string> metadata_value(const arrow::Field& field, std::string_view key) {
  const int index = field.metadata() ? field.metadata()->FindKey(key) : -1;
  return index < 0 ? std::nullopt : std::optional(field.metadata()->value(index));
}

void describe_user_types(const cql::Type& type, arrow::KeyValueMetadata& metadata) {
  if (type.kind == Kind::kUserType) {
    const std::string key = concat(kUserTypeKey, type.name);
    if (metadata.Contains(key)) return;
    std::string json = "[";
    append_json_string(type.keyspace, json);
    for (size_t i = 0; i < type.fields.size(); ++i) {
      append_json_string(type.fields[i], json += ',');
      append_json_string(type.elements[i].text(), json += ',');
    }
    metadata.Append(key, json + ']');
  }
  for (const cql::Type& element : type.elements) describe_user_types(element, metadata);
}

std::shared_ptr<arrow::KeyValueMetadata> describe(const cql::Type& type) {
  auto metadata = std::make_shared<arrow::KeyValueMetadata>();
  metadata->Append(std::string(kTypeKey), type.text());
  describe_user_types(type, *metadata);
  return metadata;
}

/// Throws Error if the metadata does not describe every user type in `text`.
cql::Type described_type(const arrow::Field& field, std::string_view text, int depth) {
  return cql::parse_type(text, [&](const std::string& name) -> std::optional<cql::Type> {
    static const cql::Type kTexts = cql::parse_type("list<text>");
    const std::optional<std::string> json = metadata_value(field, concat(kUserTypeKey, name));
    std::string wire;
    if (!json || depth > cql::kMaxTypeDepth || !parse_literal(kTexts, *json, Spelling({}), wire).empty()) {
      return std::nullopt;
    }
    PartReader texts(kTexts, wire);
    cql::Type type{.kind = Kind::kUserType, .keyspace = std::string(*texts.next()), .name = name};
    while (!texts.at_end()) {
      type.fields.emplace_back(*texts.next());
      type.elements.push_back(described_type(field, *texts.next(), depth + 1));
    }
    return type;
  });
}

std::optional<cql::Type> remembered_type(const arrow::Field& field) {
  const std::optional<std::string> text = metadata_value(field, kTypeKey);
  if (!text) return std::nullopt;
  try {
    return described_type(field, *text, 0);
  } catch (const Error&) {
    return std::nullopt;  // Another program's metadata. The values still have their Arrow type.
  }
}

std::optional<Kind> scalar_kind(Type::type id) {
  if (arrow::is_string(id) || id == Type::STRING_VIEW || id == Type::NA) return Kind::kText;
  if (arrow::is_binary(id) || id == Type::BINARY_VIEW || id == Type::FIXED_SIZE_BINARY) return Kind::kBlob;
  if (arrow::is_decimal(id)) return Kind::kDecimal;
  if (arrow::is_interval(id) || id == Type::DURATION) return Kind::kDuration;
  if (arrow::is_date(id)) return Kind::kDate;
  if (arrow::is_time(id)) return Kind::kTime;
  if (arrow::is_floating(id)) return id == Type::DOUBLE ? Kind::kDouble : Kind::kFloat;
  if (arrow::is_integer(id)) {
    const int bits = arrow::bit_width(id) * (arrow::is_unsigned_integer(id) ? 2 : 1);
    if (bits <= 16) return bits == 8 ? Kind::kTinyint : Kind::kSmallint;
    return bits == 32 ? Kind::kInt : bits == 64 ? Kind::kBigint : Kind::kVarint;
  }
  if (id == Type::BOOL) return Kind::kBoolean;
  if (id == Type::TIMESTAMP) return Kind::kTimestamp;
  return std::nullopt;
}

cql::Type natural_type(const TypePtr& wrapped, const std::string& name, int depth) {
  if (depth > cql::kMaxTypeDepth) {
    throw Error(concat("field ", quote(name), " is nested more than ", cql::kMaxTypeDepth, " levels deep"));
  }
  if (wrapped->Equals(*arrow::extension::uuid())) return {.kind = Kind::kUuid};
  const TypePtr arrow = unwrapped(wrapped);
  if (const auto kind = scalar_kind(arrow->id())) return {.kind = *kind};
  cql::Type type{.kind = Kind::kList, .frozen = depth > 0};
  arrow::FieldVector children = arrow->fields();
  if (arrow->id() == Type::STRUCT) {
    type = {.kind = Kind::kUserType, .frozen = true};
    for (const FieldPtr& child : children) type.fields.push_back(child->name());
  } else if (arrow->id() == Type::MAP) {
    type.kind = Kind::kMap;
    children = arrow->field(0)->type()->fields();
  } else if (arrow->id() == Type::FIXED_SIZE_LIST) {
    type = {.kind = Kind::kVector, .dimension = static_cast<const arrow::FixedSizeListType&>(*arrow).list_size()};
  } else if (!arrow::is_list(arrow->id()) && !arrow::is_list_view(arrow->id())) {
    throw Error(concat("field ", quote(name), " has the Arrow type ", arrow->name(), ", which no CQL type holds"));
  }
  for (const FieldPtr& child : children) type.elements.push_back(natural_type(child->type(), name, depth + 1));
  return type;
}

/// Whether values whose Arrow type stands for `natural` can be the values of `remembered`. A step or another program
/// may have changed a field's type and kept its metadata.
bool refines(const cql::Type& remembered, const cql::Type& natural) {
  const Kind kind = remembered.kind;
  if (remembered.elements.size() != natural.elements.size()) return false;
  for (size_t i = 0; i < natural.elements.size(); ++i) {
    if (!refines(remembered.elements[i], natural.elements[i])) return false;
  }
  if (is_sequence(kind)) return is_sequence(natural.kind);
  if (is_record(kind)) return is_record(natural.kind) && (kind == Kind::kTuple || remembered.fields == natural.fields);
  if (kind == natural.kind) return true;
  return !is_nested(kind) && natural_type(arrow_type(remembered), {}, 0).kind == natural.kind;
}

}  // namespace

TypePtr arrow_type(const cql::Type& type) {
  switch (type.kind) {
    case Kind::kBlob:
    case Kind::kCustom:
      return arrow::binary();
    case Kind::kBoolean:
      return arrow::boolean();
    case Kind::kTinyint:
      return arrow::int8();
    case Kind::kSmallint:
      return arrow::int16();
    case Kind::kInt:
      return arrow::int32();
    case Kind::kBigint:
    case Kind::kCounter:
      return arrow::int64();
    case Kind::kFloat:
      return arrow::float32();
    case Kind::kDouble:
      return arrow::float64();
    case Kind::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MILLI, "UTC");
    case Kind::kDate:
      return arrow::date32();
    case Kind::kTime:
      return arrow::time64(arrow::TimeUnit::NANO);
    case Kind::kUuid:
    case Kind::kTimeuuid:
      return arrow::extension::uuid();
    case Kind::kList:
    case Kind::kSet:
      return arrow::list(arrow_type(type.elements[0]));
    case Kind::kVector:
      return arrow::fixed_size_list(arrow_type(type.elements[0]), type.dimension);
    case Kind::kMap:
      return arrow::map(arrow_type(type.elements[0]), arrow_type(type.elements[1]));
    case Kind::kTuple:
    case Kind::kUserType: {
      arrow::FieldVector fields;
      for (size_t i = 0; i < type.elements.size(); ++i) {
        std::string name = type.kind == Kind::kTuple ? std::to_string(i) : type.fields[i];
        fields.push_back(arrow::field(std::move(name), arrow_type(type.elements[i])));
      }
      return arrow::struct_(fields);
    }
    default:
      return arrow::utf8();
  }
}

FieldPtr arrow_field(std::string name, const cql::Type& type) {
  return arrow::field(std::move(name), arrow_type(type), describe(type));
}

cql::Type cql_type(const arrow::Field& field) {
  cql::Type natural = natural_type(field.type(), field.name(), 0);
  std::optional<cql::Type> remembered = remembered_type(field);
  return remembered && (is_wire(field) || refines(*remembered, natural)) ? *std::move(remembered) : natural;
}

std::optional<cql::Type> find_cql_type(const arrow::Field& field) {
  try {
    return cql_type(field);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string type_text(const arrow::Field& field) {
  const auto type = find_cql_type(field);
  return type ? type->text() : field.type()->ToString();
}

bool same_kind_of_values(const arrow::Field& left, const arrow::Field& right) {
  if (!left.type()->Equals(right.type())) return false;
  if (left.type()->id() != arrow::Type::STRING) return true;
  return cql_type(left) == cql_type(right) && text_format(left).same_options(text_format(right));
}

bool is_plain_text(const arrow::Field& field) {
  const Type::type id = unwrapped(field.type())->id();
  return id != Type::NA && scalar_kind(id) == Kind::kText && !metadata_value(field, kTypeKey);
}

FieldPtr wire_field(std::string name, const cql::Type& type) {
  const auto metadata = describe(type);
  metadata->Append(std::string(kWireKey), "1");
  return arrow::field(std::move(name), arrow::binary(), metadata);
}

bool is_wire(const arrow::Field& field) {
  return metadata_value(field, kWireKey) && scalar_kind(unwrapped(field.type())->id()) == Kind::kBlob;
}

}  // namespace headrace::values
