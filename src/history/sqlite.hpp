#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace headrace::history {

struct Blob {
  std::string_view bytes;
};

using Parameter = std::variant<std::nullptr_t, int64_t, double, std::string_view, Blob>;

/// A prepared statement. Every failure throws Error.
class Statement {
 public:
  Statement(sqlite3* database, std::string_view sql);

  /// Starts afresh with these values for the `?` marks.
  Statement& bind(std::initializer_list<Parameter> parameters);
  /// Moves to the next row, and returns false after the last.
  bool next();
  void run(std::initializer_list<Parameter> parameters = {});

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] int64_t integer(int column) const;
  /// The bytes of a text or a blob. Empty for null.
  [[nodiscard]] std::string text(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// A file that several processes may use at once, and that only its owner can read. One thread at a time.
class Database {
 public:
  /// Runs `tables` in a new file. Refuses a file whose format is newer than `version`.
  Database(const std::string& path, int version, const std::string& tables);

  void execute(const std::string& sql);
  [[nodiscard]] Statement prepare(std::string_view sql) const { return {database_.get(), sql}; }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

/// Rolls back unless committed. A commit outlives the process, and with `durable` a loss of power too.
class Transaction {
 public:
  explicit Transaction(Database& database, bool durable = false);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool open_ = true;
};

}  // namespace headrace::history
