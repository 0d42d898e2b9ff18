#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profile/model/tables.h"
#include "profile/sql/database.h"
#include "profile/store/blocks.h"

namespace ascendtool::profile {

/// With both ends.
struct Range {
  std::int64_t first = std::numeric_limits<std::int64_t>::min();
  std::int64_t last = std::numeric_limits<std::int64_t>::max();

  bool holds(std::int64_t value) const { return first <= value && value <= last; }
  bool touches(Range other) const { return first <= other.last && other.first <= last; }
  Range joined(Range other) const { return {std::min(first, other.first), std::max(last, other.last)}; }
};

struct StoredBlock {
  BlockHeader header;
  std::int64_t id = 0;
  std::string data;  ///< only of one that is in no file
};

/// Reads the file of one entry. Throws an Error if it is damaged.
class RankReader {
 public:
  explicit RankReader(const std::string& path);

  /// By their numbers. Valid as long as the reader.
  const std::vector<std::string>& texts();
  std::string_view text(std::int64_t id);
  /// JSON. Valid until the next call.
  std::optional<std::string_view> arguments(std::int64_t number);

  /// Has the columns of the schema, perhaps `extra`, and the row's id, with texts as numbers. None if the
  /// entry lacks the table.
  std::optional<sql::Statement> rows(Table table);
  /// The same for those rows whose integer `column` is within `values`. The first call for a column indexes
  /// it, for a join to come back to.
  std::optional<sql::Statement> rows(Table table, std::size_t column, Range values);
  /// The same for the row with that id, of a table that the entry has.
  sql::Statement row(Table table, std::int64_t id);
  /// The row of `lane` or `counter_series` with that number, with texts as numbers. Empty if there is none.
  const std::vector<std::optional<std::int64_t>>& listed(Table table, std::int64_t number);
  /// Of a cell of `extra`, which the values point into.
  std::vector<ExtraCell> extras(std::string_view cell);
  /// The same as a JSON object.
  std::string extras_json(std::string_view cell);

  /// Has `series`, `depth` and the id of the blocks of level 0 that may have items within `time_ns`.
  sql::Statement blocks(BlockKind kind, Range series, Range depths, Range time_ns);

  /// The last few stay decoded.
  template <class Item>
  std::shared_ptr<const std::vector<Item>> items(std::int64_t block_id) {
    if (decoded_.size() >= kBlocksKept && !decoded_.contains(block_id)) decoded_.clear();
    std::shared_ptr<const void>& known = decoded_[block_id];
    if (!known) known = std::make_shared<std::vector<Item>>(decode_block<Item>(block_data(block_id)));
    return std::static_pointer_cast<const std::vector<Item>>(known);
  }

  /// Without their data; by kind, row, level and number.
  std::vector<StoredBlock> all_blocks();
  std::string block_data(std::int64_t block_id);

 private:
  static constexpr std::size_t kBlocksKept = 256;

  struct ArgumentBlock {
    std::string bytes;
    std::vector<std::string_view> texts;
    std::uint64_t last_use = 0;
  };

  void load_arguments(std::int64_t number);

  sql::Database database_;
  std::vector<std::string> texts_;
  std::map<std::int64_t, ArgumentBlock, std::greater<>> argument_blocks_;  // by their first numbers
  std::uint64_t uses_ = 0;
  std::map<std::int64_t, std::shared_ptr<const void>> decoded_;
  std::map<Table, std::map<std::int64_t, std::vector<std::optional<std::int64_t>>>> listings_;
  std::set<std::string> indices_;
};

}  // namespace ascendtool::profile
