#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "profile/sql/value.h"

struct sqlite3;
struct sqlite3_stmt;

// These classes wrap SQLite, for one thread at a time. Every failure is a FileError.

namespace ascendtool::profile::sql {

class Statement;

enum class Access : std::uint8_t {
  kImmutable,  ///< No file is made beside the database, even if it was left in WAL mode. Logs are ignored.
  kWithWal,    ///< Like kImmutable, but the commits in the `-wal` file are read too. That file must exist.
  kShared,     ///< Locks and a journal are used. A read-only file is opened read-only.
  kScratch,    ///< Nobody sees the new file until it is complete, so it needs no journal or sync.
  kTemporary,  ///< The path is ignored. SQLite keeps the data in memory, and then in a file without a name.
};

class Database {
 public:
  /// The file must exist. Errors name `shown_path`.
  Database(const std::string& path, Access access, std::string shown_path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  void execute(const std::string& statements);
  Statement prepare(std::string_view statement);
  /// Prepares `INSERT INTO table VALUES (?, ...)`.
  Statement prepare_insert(std::string_view table);
  /// Returns the first cell of the first row, or 0 if there is none.
  std::int64_t number(std::string_view query);
  /// Returns the file's first bytes, whatever state it is in. Opening and closing the file in another way
  /// would drop the locks of all connections that this process has to it.
  std::string header();
  /// Returns how many pages were read from the file since the last call.
  std::size_t take_pages_read();

  sqlite3* handle() const { return handle_; }
  const std::string& shown_path() const { return shown_path_; }
  [[noreturn]] void fail() const;

 private:
  sqlite3* handle_ = nullptr;
  Access access_;
  std::string shown_path_;
};

class Statement {
 public:
  Statement(const Database& database, sqlite3_stmt* handle) : database_(&database), handle_(handle) {}

  /// Restarts the statement with these parameters. Texts must live until the last call of `next`.
  Statement& bind_all(std::span<const Value> values);
  template <class... Items>
  Statement& bind(const Items&... items) {
    return bind_all(std::array<Value, sizeof...(items)>{value_of(items)...});
  }
  template <class... Items>
  void run(const Items&... items) {
    bind(items...).next();
  }

  /// Moves to the next row. Returns false if there is none.
  bool next();

  int column_count() const;
  std::string_view column_name(int column) const;

  // Texts are valid until the next row. SQLite converts between text and numbers.
  Value value(int column) const;
  std::optional<std::int64_t> integer(int column) const;
  std::optional<double> real(int column) const;
  /// Returns the bytes of a text or a blob, and the empty string for null.
  std::string_view text(int column) const;
  bool is_null(int column) const;

 private:
  struct Finalizer {
    void operator()(sqlite3_stmt* handle) const;
  };

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, Finalizer> handle_;
};

/// While a Snapshot lives, all reads see the same state of the database.
class Snapshot {
 public:
  explicit Snapshot(Database& database) : database_(database) { database.execute("BEGIN"); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

 private:
  Database& database_;
};

/// Quotes any name for use in SQL.
std::string quoted_name(std::string_view name);

}  // namespace ascendtool::profile::sql
