#pragma once

// How CQL types and Arrow fields correspond. A field's metadata holds its CQL type, user types included.

#include <arrow/type_fwd.h>

#include <memory>
#include <optional>
#include <string>

#include "cql/type.hpp"

namespace headrace::values {

using FieldPtr = std::shared_ptr<arrow::Field>;

/// The Arrow form of a CQL type. A custom type is binary, and a tuple's fields are named `0`, `1` and so on.
std::shared_ptr<arrow::DataType> arrow_type(const cql::Type& type);

/// A field of that form, which remembers the CQL type.
FieldPtr arrow_field(std::string name, const cql::Type& type);

/// The CQL type that the field remembers, or else the one that holds its values, as CREATE TABLE needs it.
/// A struct that remembers nothing is a frozen user type with no name. Throws Error if no CQL type fits.
cql::Type cql_type(const arrow::Field& field);

/// The same, if it has one.
std::optional<cql::Type> find_cql_type(const arrow::Field& field);
/// The name of that type, or else of its Arrow type.
std::string type_text(const arrow::Field& field);

/// Whether the values of two fields can share a column and keep their meaning.
bool same_kind_of_values(const arrow::Field& left, const arrow::Field& right);

/// Whether the field is text that nothing has given a type yet, as the fields of a CSV file are.
bool is_plain_text(const arrow::Field& field);

/// A binary field whose values are the wire bytes of `type`. An Encoder passes them through untouched.
FieldPtr wire_field(std::string name, const cql::Type& type);
bool is_wire(const arrow::Field& field);

}  // namespace headrace::values
