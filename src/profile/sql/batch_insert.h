#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/sql/database.h"

namespace ascendtool::profile::sql {

/// Inserts rows in order, many with each statement, because starting a statement costs SQLite more than a row
/// does. After a failure, the table may hold part of a batch.
class BatchInsert {
 public:
  BatchInsert(Database& database, std::string_view table);

  /// `row` has one value for each column of the table. The values are copied.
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
  // Each statement is prepared when it is first needed.
  std::optional<Statement> one_;
  std::optional<Statement> many_;
  std::size_t columns_ = 0;
  std::vector<Value> values_;
  std::vector<std::string> bytes_;  // copies of the texts and blobs, indexed like `values_`
};

/// Keeps one BatchInsert for each table of a database.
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
