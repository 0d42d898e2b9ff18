#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "profile/store/rank_reader.h"

// These are the tables that SQL sees in each rank's file.

namespace ascendtool::profile {

/// Iterates over the rows of one capture. Some rows may lie outside the bounds that it was opened with.
class Rows {
 public:
  Rows() = default;
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  /// Moves to the next row. Returns false if there is none.
  virtual bool next() = 0;
  /// A row has the same number whatever the bounds are, because SQLite merges the scans of an OR by it.
  virtual std::int64_t number() const = 0;
  /// The value is valid until the next call.
  virtual sql::Value cell(std::size_t column) = 0;
};

struct RankColumn {
  std::string_view name;
  std::string_view type;
  /// A query that fixes this column reads this many times fewer rows. It is 1 if fixing the column does not
  /// help.
  double selectivity = 1;
};

struct RankTable {
  std::string_view name;
  std::vector<RankColumn> columns;
  /// `bounds` has one range for each column. Returns null if there are no rows.
  std::function<std::unique_ptr<Rows>(RankReader& file, std::span<const Range> bounds)> open;
};

std::span<const RankTable> rank_tables();

}  // namespace ascendtool::profile
