#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/store/rank_reader.h"

struct sqlite3_context;
struct sqlite3_value;

namespace ascendtool::profile {

/// Iterates over one table of a rank's file. Texts are valid as long as this object.
class StoredRows {
 public:
  /// There are no rows if the path is empty, or the file lacks the table.
  StoredRows(const std::string& path, Table table) : schema_(schema_of(table)) {
    if (path.empty()) return;
    file_.emplace(path);
    rows_ = file_->rows(table);
  }

  const TableSchema& schema() const { return schema_; }
  int column(std::string_view name) const { return static_cast<int>(schema_.index(name)); }

  bool next() { return rows_ && rows_->next(); }
  std::int64_t id() const { return rows_->integer(rows_->column_count() - 1).value_or(0); }
  /// Ends the iteration, and returns whether there is a row with this id.
  bool move_to(std::int64_t id) {
    if (rows_) rows_ = file_->row(schema_.table, id);
    return next();
  }

  /// For a text column, this returns the id of the text.
  std::optional<std::int64_t> integer(int column) const { return rows_->integer(column); }
  sql::Value value(int column) {
    if (!schema_.columns[column].is_text() || rows_->is_null(column)) return rows_->value(column);
    return file_->text(*rows_->integer(column));
  }
  std::string_view text(int column) { return sql::text_in(value(column)); }

  /// A lookup by name is slower, so use these for few rows only.
  std::optional<std::int64_t> integer(std::string_view name) const { return integer(column(name)); }
  std::string text(std::string_view name) { return std::string(text(column(name))); }

  /// Returns the cells that the table has no column for. They are valid until the next row.
  std::vector<ExtraCell> extras() {
    if (!schema_.is_from_csv()) return {};
    return file_->extras(rows_->text(static_cast<int>(schema_.columns.size())));
  }

 private:
  const TableSchema& schema_;
  std::optional<RankReader> file_;
  std::optional<sql::Statement> rows_;
};

/// Scans some columns of a table with millions of rows, several times faster than StoredRows. A text cell
/// holds the id of its text.
class StoredNumbers {
 public:
  static constexpr std::int64_t kNull = std::numeric_limits<std::int64_t>::min();
  using Row = std::span<const std::int64_t>;

  /// There are no rows if the path is empty, or the file lacks the table.
  StoredNumbers(const std::string& path, Table table, const std::vector<std::string_view>& columns);
  /// A reader serves one scan at a time.
  StoredNumbers(RankReader& file, Table table, const std::vector<std::string_view>& columns);
  StoredNumbers(const StoredNumbers&) = delete;
  StoredNumbers& operator=(const StoredNumbers&) = delete;

  static std::optional<std::int64_t> if_any(std::int64_t cell) {
    return cell == kNull ? std::nullopt : std::optional(cell);
  }

  /// Calls `visit(Row)` for each row, with the columns in the order given. It can be called only once.
  template <class Visit>
  void for_each(const Visit& visit) {
    while (read_batch()) {
      for (std::size_t at = 0; at < filled_; at += width_) visit(Row(&batch_[at], width_));
    }
  }

  /// Returns "" for null. The text is valid as long as this object.
  std::string_view text(std::int64_t cell) { return cell == kNull ? "" : file_->text(cell); }

 private:
  static void take_row(sqlite3_context* context, int count, sqlite3_value** cells);
  void start(Table table, const std::vector<std::string_view>& columns);
  bool read_batch();

  std::size_t width_;
  std::vector<std::int64_t> batch_;
  std::size_t filled_ = 0;
  std::optional<RankReader> opened_;
  RankReader* file_ = nullptr;
  std::optional<sql::Statement> scan_;  // none after the last row
};

}  // namespace ascendtool::profile
