#include <filesystem>

#include "steps/sql/database/dialect.hpp"
#include "steps/sql/duckdb.hpp"
#include "values/fields.hpp"

namespace headrace::steps {
namespace {

using cql::Kind;

/// SQLite keeps a number in a NUMERIC column as a double, if that holds this many of its digits.
constexpr int64_t kKeptDigits = 15;

/// Any cell may have any type. A column of several is text, in which each value keeps its every digit or byte.
Fetch fetch_of(const std::string& column, const std::string& types) {
  if (types == "integer") return {.expression = column, .sample = "0"};
  if (types == "real") return {.expression = column, .sample = "0.0"};
  if (types == "blob") return {.expression = column, .sample = "x'00'"};
  return {
      .expression = concat("CASE typeof(", column, ") WHEN 'real' THEN quote(", column, ") WHEN 'blob' THEN '0x' || ",
                           "lower(hex(", column, ")) ELSE CAST(", column, " AS TEXT) END"),
      .sample = "'text'"};
}

class SqliteFile final : public SqlDialect {
 public:
  explicit SqliteFile(const std::string& path) : path_(std::filesystem::absolute(path)) {}

  [[nodiscard]] bool exists() const override { return std::filesystem::exists(path_); }

  [[nodiscard]] DatabaseConnection connect(Access access) const override {
    const DatabaseConnection connection(Database({{"driver", "libadbc_driver_sqlite.so"}, {"uri", path_}}));
    query_texts(connection, "SELECT 'read' FROM sqlite_schema LIMIT 0");  // Finds out whether it is a database.
    connection.execute("PRAGMA busy_timeout = 5000");
    if (access == Access::kRead) connection.execute("PRAGMA query_only = on");
    return connection;
  }

  [[nodiscard]] std::vector<Fetch> fetches(const DatabaseConnection& connection, const std::string& with,
                                           size_t columns) const override {
    std::vector<std::string> types;
    for (size_t i = 0; i < columns; ++i) {
      types.push_back(concat("group_concat(DISTINCT nullif(typeof(", column_alias(i), "), 'null'))"));
    }
    std::vector<Fetch> fetches;
    const auto answer = query_texts(connection, concat(with, "SELECT ", join(types), " FROM q"));
    for (const std::string& seen : answer.at(0)) {
      fetches.push_back(fetch_of(column_alias(fetches.size()), seen));
    }
    return fetches;
  }

  [[nodiscard]] std::string columns_query(const std::string& table) const override {
    const auto [schema, name] = split_table(table);
    return concat("SELECT name, type, iif(\"notnull\", 'yes', 'no') FROM pragma_table_info(", sql_string(name), ", ",
                  sql_string(schema.empty() ? "main" : schema), ')');
  }

  /// By SQLite's rules of affinity.
  [[nodiscard]] Storage storage(const std::string& type) const override {
    const auto has = [name = SqlType(type).name](const auto&... parts) { return (name.contains(parts) || ...); };
    Storage storage{.has_nan = false};
    if (has("int")) {
      storage.type = "bigint";
    } else if (has("char", "clob", "text")) {
      storage.type = "text";
    } else if (has("real", "floa", "doub")) {
      storage.type = "double";
    } else if (has("bool")) {
      storage.type = "boolean";
    } else if (has("numeric", "decimal", "number")) {
      storage.type = "decimal";
      storage.significant_digits = kKeptDigits;
    } else if (!type.empty() && !has("blob")) {  // Every other name, even STRING, is NUMERIC.
      storage.respells_numbers = true;
      storage.significant_digits = kKeptDigits;
    }
    return storage;
  }

  [[nodiscard]] std::string type_for(const arrow::Field& field) const override {
    switch (values::cql_type(field).kind) {
      case Kind::kBoolean:
        return "BOOLEAN";
      case Kind::kTinyint:
      case Kind::kSmallint:
      case Kind::kInt:
      case Kind::kBigint:
      case Kind::kCounter:
        return "BIGINT";
      case Kind::kFloat:
      case Kind::kDouble:
        return "REAL";
      case Kind::kBlob:
        return "BLOB";
      default:
        return "TEXT";
    }
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<SqlDialect> sqlite_dialect(const std::string& path) { return std::make_unique<SqliteFile>(path); }

}  // namespace headrace::steps
