#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "profile/sql/value.h"

struct sqlite3;
struct sqlite3_stmt;

// SQLite, for one thread at a time. Every failure is a FileError.

namespace ascendtool::profile::sql {

class Statement;

enum class Access : std::uint8_t {
  kImmutable,  ///< makes no file beside it, even if it was left in WAL mode
  kShared,     ///< with locks and a journal; read-only if the file is
  kScratch,    ///< a new file that nobody sees until it is whole, and so needs neither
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
  /// `INSERT INTO table VALUES (?, ...)`
  Statement prepare_insert(std::string_view table);
  /// The first cell of the first row, or 0.
  std::int64_t number(std::string_view query);
  /// By any connection of any process.
  bool is_being_written();
  /// From its file, since the last call.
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

  /// Starts again with these parameters. Texts must live until the last `next`.
  Statement& bind_all(std::span<const Value> values);
  template <class... Items>
  Statement& bind(const Items&... items) {
    return bind_all(std::array<Value, sizeof...(items)>{value_of(items)...});
  }
  template <class... Items>
  void run(const Items&... items) {
    bind(items...).next();
  }

  /// Moves to the next row; false if there is none.
  bool next();

  int column_count() const;
  std::string_view column_name(int column) const;

  // Texts are valid until the next row. SQLite converts between text and numbers.
  Value value(int column) const;
  std::optional<std::int64_t> integer(int column) const;
  std::optional<double> real(int column) const;
  /// Empty for null. Also gives a blob.
  std::string_view text(int column) const;
  bool is_null(int column) const;

 private:
  struct Finalizer {
    void operator()(sqlite3_stmt* handle) const;
  };

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, Finalizer> handle_;
};

/// While it lives, all that is read is of one state of the database.
class Snapshot {
 public:
  explicit Snapshot(Database& database) : database_(database) { database.execute("BEGIN"); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

 private:
  Database& database_;
};

/// In double quotes, whatever it holds.
std::string quoted_name(std::string_view name);

}  // namespace ascendtool::profile::sql
