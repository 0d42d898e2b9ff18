#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/sql/database.h"

namespace ascendtool::profile::sql {

/// Inserts rows in order, and many with one statement: starting one costs SQLite more than a row does. After
/// a failure the table may have some rows of a batch.
class BatchInsert {
 public:
  BatchInsert(Database& database, std::string_view table);

  /// Takes a copy of a value for each of the table's columns.
  void add(std::span<const Value> row);
  template <class... Items>
  void add_cells(const Items&... items) {
    add(std::array<Value, sizeof...(items)>{value_of(items)...});
  }
  /// Rows may be missing from the table until this is called.
  void flush();

 private:
  Statement prepare(std::size_t rows) const;

  Database& database_;
  std::string table_;
  // Each is prepared when it is first needed.
  std::optional<Statement> one_;
  std::optional<Statement> many_;
  std::size_t columns_ = 0;
  std::vector<Value> values_;
  std::vector<std::string> bytes_;  // of the texts and blobs, by their places among the values
};

/// One for each table of a database.
class Inserts {
 public:
  explicit Inserts(Database& database) : database_(database) {}

  bool has_begun(std::string_view table) const { return tables_.contains(table); }
  BatchInsert& into(std::string_view table);
  void flush();

 private:
  Database& database_;
  std::map<std::string, BatchInsert, std::less<>> tables_;
};

}  // namespace ascendtool::profile::sql
