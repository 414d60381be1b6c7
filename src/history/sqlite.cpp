#include "history/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/error.hpp"

namespace headrace::history {
namespace {

constexpr int kBusyTimeoutMs = 60'000;

void check(int code, sqlite3* database) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  throw Error(
      concat("cannot use the history in ", sqlite3_db_filename(database, "main"), ": ", sqlite3_errmsg(database)),
      "HEADRACE_HOME chooses another folder");
}

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, index); }
  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size(),
                               SQLITE_TRANSIENT);
  }
};

}  // namespace

Statement::Statement(sqlite3* database, std::string_view sql) : statement_(nullptr, sqlite3_finalize) {
  check(sqlite3_prepare_v2(database, sql.data(), static_cast<int>(sql.size()), std::out_ptr(statement_), nullptr),
        database);
}

Statement& Statement::bind(std::initializer_list<Parameter> parameters) {
  sqlite3_reset(statement_.get());
  Binder binder{statement_.get(), 0};
  for (const auto& parameter : parameters) {
    ++binder.index;
    check(std::visit(binder, parameter), sqlite3_db_handle(statement_.get()));
  }
  return *this;
}

bool Statement::next() {
  const int code = sqlite3_step(statement_.get());
  check(code, sqlite3_db_handle(statement_.get()));
  return code == SQLITE_ROW;
}

void Statement::run(std::initializer_list<Parameter> parameters) {
  bind(parameters);
  while (next()) {
  }
}

bool Statement::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }
int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return bytes == nullptr ? std::string() : std::string(bytes, sqlite3_column_bytes(statement_.get(), column));
}

Database::Database(const std::string& path, int version, const std::string& tables)
    : database_(nullptr, sqlite3_close_v2) {
  // SQLite gives its side files the permissions of this one. Opening and closing it would drop this process's locks.
  if (::mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno != EEXIST) {
    throw system_error("cannot create " + path);
  }
  const int opened = sqlite3_open_v2(path.c_str(), std::out_ptr(database_), SQLITE_OPEN_READWRITE, nullptr);
  if (opened != SQLITE_OK) throw Error(concat("cannot open ", path, ": ", sqlite3_errstr(opened)));
  sqlite3_busy_timeout(database_.get(), kBusyTimeoutMs);
  // A short run then waits for the disk only where it asks to.
  sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  execute("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 200");

  const auto stored_version = [&] {
    Statement statement = prepare("PRAGMA user_version");
    statement.next();
    return statement.integer(0);
  };
  if (stored_version() == 0) {
    // This is the one lock for which SQLite does not wait by itself.
    for (int waited = 0; waited < kBusyTimeoutMs; waited += sqlite3_sleep(5)) {
      if (sqlite3_exec(database_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) != SQLITE_BUSY) break;
    }
    Transaction transaction(*this);
    if (stored_version() == 0) execute(concat(tables, "; PRAGMA user_version = ", version));
    transaction.commit();
  }
  if (stored_version() > version) {
    throw Error(concat(path, " was written by a newer Headrace"), "upgrade, or set HEADRACE_HOME to another folder");
  }
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr), database_.get());
}

Transaction::Transaction(Database& database, bool durable) : database_(database) {
  database_.execute(concat("PRAGMA synchronous = ", durable ? "FULL" : "NORMAL", "; BEGIN IMMEDIATE"));
}

Transaction::~Transaction() {
  try {
    if (open_) database_.execute("ROLLBACK");
  } catch (const Error&) {  // After some failures SQLite has rolled back already.
    return;
  }
}

void Transaction::commit() {
  database_.execute("COMMIT");
  open_ = false;
}

}  // namespace headrace::history
