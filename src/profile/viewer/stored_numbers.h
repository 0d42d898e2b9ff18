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

namespace ascendtool::profile::view {

/// Scans some columns of a table with millions of rows, several times faster than StoredRows. A text cell
/// holds the id of its text.
class StoredNumbers {
 public:
  static constexpr std::int64_t kNull = std::numeric_limits<std::int64_t>::min();
  using Row = std::span<const std::int64_t>;

  /// There are no rows if the path is empty, or the file lacks the table.
  StoredNumbers(const std::string& path, Table table, std::initializer_list<std::string_view> columns);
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
  std::string_view text(std::int64_t cell) { return cell == kNull ? "" : texts_->text(cell); }

 private:
  static void take_row(sqlite3_context* context, int count, sqlite3_value** cells);
  bool read_batch();

  std::size_t width_;
  std::vector<std::int64_t> batch_;
  std::size_t filled_ = 0;
  std::optional<RankReader> texts_;
  std::optional<sql::Database> database_;
  std::optional<sql::Statement> scan_;  // none after the last row
};

}  // namespace ascendtool::profile::view
