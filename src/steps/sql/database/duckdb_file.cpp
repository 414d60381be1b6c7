#include <filesystem>
#include <mutex>

#include "steps/sql/database/dialect.hpp"
#include "steps/sql/duckdb.hpp"

namespace headrace::steps {
namespace {

using cql::Kind;

/// A value that holds others comes as it is, unless Arrow would change one of those.
Fetch nested_fetch(const std::string& column, const std::string& type) {
  const auto has = [&](const auto&... names) { return (type.contains(names) || ...); };
  if (has("HUGEINT", "BIGNUM", " BIT", "BIT[", "TIME WITH TIME ZONE")) return {.expression = column + "::text"};
  return {.expression = column, .unfit = has("DATE", "TIMESTAMP") ? concat(column, "::text LIKE '%infinity%'") : ""};
}

Fetch fetch_of(const std::string& column, const std::string& type_text) {
  const SqlType type(type_text);
  if (type.dimensions > 1 || type.name == "struct" || type.name == "map") return nested_fetch(column, type_text);
  Fetch fetch{.expression = column};
  if (type.kind == Kind::kVarint || type.kind == Kind::kUuid) fetch.type = type.cql_text();
  if (!type.kind || !fetch.type.empty()) fetch.expression += type.dimensions > 0 ? "::text[]" : "::text";
  if (type.is_moment()) {
    fetch.unfit = type.dimensions > 0 ? concat(column, "::text LIKE '%infinity%'") : concat("isinf(", column, ')');
  }
  return fetch;
}

class DuckdbFile final : public SqlDialect {
 public:
  explicit DuckdbFile(const std::string& path)
      : path_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))) {}

  [[nodiscard]] bool exists() const override { return std::filesystem::exists(path_); }

  [[nodiscard]] DatabaseConnection connect(Access access) const override {
    if (access == Access::kRead) return DatabaseConnection(file_database(path_, true));
    // DuckDB's lock keeps out only other processes, and two instances would overwrite each other's work.
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<Database>> writable;
    const std::scoped_lock lock(mutex);
    database_ = writable[path_].lock();
    if (!database_) writable[path_] = database_ = std::make_shared<Database>(file_database(path_, false));
    return DatabaseConnection(*database_);
  }

  [[nodiscard]] std::vector<Fetch> fetches(const DatabaseConnection& connection, const std::string& with,
                                           size_t columns) const override {
    std::vector<Fetch> fetches;
    for (const std::string& type : column_types(connection, with, columns, "typeof")) {
      fetches.push_back(fetch_of(column_alias(fetches.size()), type));
    }
    return fetches;
  }

  [[nodiscard]] std::string columns_query(const std::string& table) const override {
    const auto [schema, name] = split_table(table);
    return concat("SELECT column_name, data_type, CASE WHEN NOT is_nullable THEN 'yes' END FROM duckdb_columns() ",
                  "WHERE database_name = current_database() AND lower(schema_name) = lower(",
                  schema.empty() ? "current_schema()" : sql_string(schema), ") AND lower(table_name) = lower(",
                  sql_string(name), ") ORDER BY column_index");
  }

  [[nodiscard]] std::string type_for(const arrow::Field& field) const override {
    // A DECIMAL has a fixed scale, and at most 38 digits.
    return standard_type(field, {{Kind::kVarint, "bignum"}, {Kind::kDecimal, "text"}}, "json");
  }

 private:
  std::string path_;
  mutable std::shared_ptr<Database> database_;
};

}  // namespace

std::unique_ptr<SqlDialect> duckdb_dialect(const std::string& path) { return std::make_unique<DuckdbFile>(path); }

}  // namespace headrace::steps
