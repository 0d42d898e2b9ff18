#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profile/model/capture.h"
#include "profile/sql/database.h"

namespace ascendtool::profile {

/// Reads a database of the profiler or of msprof-analyze. Any table may be absent, and the columns vary with
/// the version. Every failure is a FileError.
class InputDatabase {
 public:
  using Row = sql::Statement;

  using Advance = std::function<void(std::size_t bytes)>;

  /// `advance` is called with each further number of bytes that were read. It may throw.
  explicit InputDatabase(const std::string& path, Advance advance = [](std::size_t) {});

  bool has_table(std::string_view table) const;
  /// Returns nothing if the table is absent.
  std::vector<std::string> columns_of(std::string_view table);
  bool has_column(std::string_view table, std::string_view column);

  /// Each of `columns` lists alternative names, separated by `|`. Its cells are null if the table has none of
  /// them.
  void for_each_row(std::string_view table, const std::vector<std::string_view>& columns,
                    const std::function<void(const Row&)>& visit);

  /// Returns the text for an id of STRING_IDS, or "N/A" if the id is unknown. It is valid as long as the
  /// database is.
  std::string_view text(std::optional<std::int64_t> id);

  using Names = std::unordered_map<std::int64_t, std::string>;
  /// Returns the names in an ENUM table by their ids.
  Names names_in(std::string_view table);

  /// Counts a kernel or a step of this table that lacks its time.
  void leave_out_row(std::string_view table);
  /// Adds the warnings for such rows, and for a damaged `-wal` file.
  void warn(std::vector<Warning>& warnings) const;

 private:
  std::optional<Warning> damage_;
  sql::Database database_;
  Advance advance_;
  std::vector<std::string> tables_;
  std::optional<Names> texts_;
  std::size_t left_out_rows_ = 0;
  std::string first_left_out_table_;
};

/// Returns false for null, and for a text that SQLite would read as 0 because it is no number.
bool is_number_at(const InputDatabase::Row& row, int column);

/// Returns std::nullopt for null, and for the number with which the profiler marks a missing id.
std::optional<std::int64_t> id_at(const InputDatabase::Row& row, int column);

}  // namespace ascendtool::profile
