#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "profile/sql/value.h"

namespace ascendtool::profile::viewer {

struct SortOrder {
  std::size_t column = 0;
  bool is_descending = false;
};

/// Holds a table in memory, at nine bytes a cell. Columns are named like those of the store, and a name
/// implies a unit. Columns that only locate a row on the timeline come last, and start with `_`.
class ResultTable {
 public:
  explicit ResultTable(std::vector<std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  std::size_t shown_columns() const;
  /// Also finds a column whose name has a leading `_`.
  std::optional<std::size_t> column(std::string_view name) const;
  std::size_t rows() const { return rows_; }
  sql::Value cell(std::size_t row, std::size_t column) const;
  bool has_text(std::size_t column) const;
  /// Estimates the memory that the table uses.
  std::size_t bytes() const {
    return text_bytes_ + rows_ * columns_.size() * (sizeof(Type) + sizeof(std::int64_t));
  }

  /// Missing cells at the end of the row are null.
  void add_row(std::span<const sql::Value> cells);
  template <class... Cells>
  void add(const Cells&... cells) {
    add_row(std::array<sql::Value, sizeof...(cells)>{sql::value_of(cells)...});
  }
  /// The new column is null in the existing rows.
  void add_column(std::string name);
  void drop_empty_columns();

  /// Nulls come last, and equal rows keep their order.
  std::vector<std::uint32_t> rows_in(SortOrder order) const;
  /// Returns a sorted copy with at most `max_rows` rows.
  ResultTable sorted(SortOrder order, std::size_t max_rows = SIZE_MAX) const;

  /// The rows belong to this rank, unless they have an `entry` column.
  std::optional<std::int64_t> entry_id;
  /// The row of totals has only numbers and nulls. It is empty if the table has no totals.
  std::vector<sql::Value> totals;
  bool is_cut = false;
  /// Set this if the user chose the column names, so that a leading `_` hides nothing.
  bool shows_all_columns = false;

 private:
  enum class Type : std::uint8_t { kNull, kInteger, kReal, kText };

  struct Cells {
    std::vector<Type> types;
    std::vector<std::int64_t> bits;
  };

  std::int64_t add_text(std::string_view text);
  void append(const sql::Value& value, Cells& cells);
  std::vector<std::int64_t> text_order(const Cells& cells) const;

  std::vector<std::string> names_;
  std::vector<Cells> columns_;
  std::size_t rows_ = 0;
  StringPool texts_;
  std::size_t text_bytes_ = 0;
};

}  // namespace ascendtool::profile::viewer
