#pragma once

// The types of PostgreSQL and DuckDB, which mostly share their names, in terms of CQL's.

#include <arrow/type_fwd.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cql/type.hpp"

namespace headrace::steps {

/// `numeric(10,2)[]` in its parts.
struct SqlType {
  explicit SqlType(const std::string& text);

  std::string name;  ///< In lower case, without the arguments.
  std::vector<int64_t> arguments;
  int dimensions = 0;
  std::optional<cql::Kind> kind;  ///< Of one value, if a CQL type means the same.

  [[nodiscard]] bool is_moment() const { return kind == cql::Kind::kDate || kind == cql::Kind::kTimestamp; }
  /// The CQL type of a column whose values are of `kind`.
  [[nodiscard]] std::string cql_text() const;
};

/// What a column can hold. A database rounds or cuts a value past these limits without a word, so we look first.
struct Storage {
  std::string type;  ///< The CQL type that values must fit. Empty if the database judges them.
  std::string cast;  ///< The SQL type to cast a staged value to. Empty for none.
  bool is_json = false;
  bool is_array = false;
  bool takes_lists = true;        ///< If its driver does not, an array goes as a literal.
  bool respells_numbers = false;  ///< It turns a text that looks like a number into that number.
  bool has_nan = true;
  bool has_nul = true;  ///< The character.
  std::optional<int64_t> characters;
  std::optional<int64_t> whole_digits;
  std::optional<int64_t> places;  ///< Digits after the point, of a number or a second.
  std::optional<int64_t> significant_digits;
};

Storage storage_of(const std::string& type);

/// The usual name of the type that holds a field, unless `own` has another for its kind. `json` holds what is nested,
/// other than a list of plain values.
std::string standard_type(const arrow::Field& field, const std::map<cql::Kind, std::string>& own,
                          const std::string& json);

}  // namespace headrace::steps
