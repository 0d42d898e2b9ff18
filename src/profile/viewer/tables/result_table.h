#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "profile/sql/value.h"

namespace ascendtool::profile::view {

struct SortOrder {
  std::size_t column = 0;
  bool is_descending = false;
};

/// A table in memory, at nine bytes a cell.
///
/// Columns are named as those of the store are, and their names say what they hold. Those that only tell
/// where a row is on the timeline come last, and start with `_`.
class ResultTable {
 public:
  explicit ResultTable(std::vector<std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  std::size_t shown_columns() const;
  /// Also finds it with `_` before it.
  std::optional<std::size_t> column(std::string_view name) const;
  std::size_t rows() const { return rows_; }
  sql::Value cell(std::size_t row, std::size_t column) const;
  bool has_text(std::size_t column) const;
  /// About as much memory as it takes.
  std::size_t bytes() const {
    return text_bytes_ + rows_ * columns_.size() * (sizeof(Type) + sizeof(std::int64_t));
  }

  /// The cells that are left out are null.
  void add_row(std::span<const sql::Value> cells);
  template <class... Cells>
  void add(const Cells&... cells) {
    add_row(std::array<sql::Value, sizeof...(cells)>{sql::value_of(cells)...});
  }
  /// It is null in the rows so far.
  void add_column(std::string name);
  void drop_empty_columns();

  /// Nulls come last, and ties stay as they are.
  std::vector<std::uint32_t> rows_in(SortOrder order) const;
  /// A copy with the first few in that order.
  ResultTable sorted(SortOrder order, std::size_t most_rows = SIZE_MAX) const;

  /// Whose the rows are, unless they say so themselves.
  std::optional<std::int64_t> card;
  /// Numbers and nulls only; empty if it has none.
  std::vector<sql::Value> totals;
  bool is_cut = false;
  /// For names that a user chose.
  bool shows_all_columns = false;

 private:
  enum class Type : std::uint8_t { kNull, kInteger, kReal, kText };

  struct Cells {
    std::vector<Type> types;
    std::vector<std::int64_t> bits;
  };

  std::int64_t add_text(std::string_view text);
  void append(const sql::Value& value, Cells& cells);
  std::vector<std::int64_t> text_ranks(const Cells& cells) const;

  std::vector<std::string> names_;
  std::vector<Cells> columns_;
  std::size_t rows_ = 0;
  StringPool texts_;
  std::size_t text_bytes_ = 0;
};

}  // namespace ascendtool::profile::view
