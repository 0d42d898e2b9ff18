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
#include "profile/store/argument_reader.h"
#include "profile/store/blocks.h"

namespace ascendtool::profile {

/// A range includes both of its ends.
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
  std::string data;  ///< set only for a block that is not in a file
};

std::string select_block(sql::Database& rank_file, std::int64_t block_id);

/// Reads the file of one capture. Throws an Error if the file is damaged.
class RankReader {
 public:
  explicit RankReader(const std::string& path);
  /// Reads a rank file that is open already, and that must outlive the reader.
  explicit RankReader(sql::Database& database) : database_(database) {}

  sql::Database& database() { return database_; }

  /// Returns the texts in the order of their ids. They are valid as long as the reader is.
  const std::vector<std::string>& texts();
  std::string_view text(std::int64_t id);
  /// Returns JSON, which is valid until the next call.
  std::optional<std::string_view> arguments(std::int64_t number) { return arguments_.find(number); }

  std::int64_t row_count(Table table);
  /// Selects the schema's columns, `extra` if the table has it, and the row's id. Texts come as ids. Returns
  /// std::nullopt if the capture lacks the table.
  std::optional<sql::Statement> rows(Table table);
  /// Selects only the rows whose integer `column` is within `values`. The first call for a column builds an
  /// index, because a join calls this many times.
  std::optional<sql::Statement> rows(Table table, std::size_t column, Range values);
  /// Selects only the row with this id. The capture must have the table.
  sql::Statement row(Table table, std::int64_t id);
  /// Returns the row of `lane` or `counter_series` with this number, with texts as ids. It is empty if there
  /// is none.
  const std::vector<std::optional<std::int64_t>>& listed(Table table, std::int64_t number);
  /// Decodes a cell of `extra`. The values point into `cell`.
  std::vector<ExtraCell> extras(std::string_view cell);
  /// Decodes a cell of `extra` into a JSON object.
  std::string extras_json(std::string_view cell);

  /// Selects `series`, `depth` and the id of each block of level 0 that may have items within `time_ns`.
  sql::Statement blocks(BlockKind kind, Range series, Range depths, Range time_ns);

  /// The last few decoded blocks are cached.
  template <class Item>
  std::shared_ptr<const std::vector<Item>> items(std::int64_t block_id) {
    if (decoded_.size() >= kBlocksKept && !decoded_.contains(block_id)) decoded_.clear();
    std::shared_ptr<const void>& known = decoded_[block_id];
    if (!known) known = std::make_shared<std::vector<Item>>(decode_block<Item>(block_data(block_id)));
    return std::static_pointer_cast<const std::vector<Item>>(known);
  }

  /// Returns the blocks without their data, sorted by kind, row, level and number.
  std::vector<StoredBlock> all_blocks();
  std::string block_data(std::int64_t block_id) { return select_block(database_, block_id); }
  /// Selects the number of the first arguments, and the data, of each block of arguments in order.
  sql::Statement argument_blocks() {
    return database_.prepare("SELECT first, data FROM arguments ORDER BY first");
  }

 private:
  static constexpr std::size_t kBlocksKept = 256;

  std::optional<sql::Database> opened_;
  sql::Database& database_;
  std::vector<std::string> texts_;
  ArgumentReader arguments_{database_};

  std::map<std::int64_t, std::shared_ptr<const void>> decoded_;
  std::map<Table, std::map<std::int64_t, std::vector<std::optional<std::int64_t>>>> listings_;
  std::set<std::string> indices_;
};

}  // namespace ascendtool::profile
