#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>

#include <map>
#include "base/io/output_file.h"
#include "base/string_pool.h"
#include "profile/model/tables.h"
#include "profile/sql/database.h"
#include "profile/store/blocks.h"
#include "profile/store/bytes.h"

namespace ascendtool::profile {

/// Writes the file of one capture, which appears complete or not at all. Every failure is a FileError.
class RankWriter final : public BlockSink {
 public:
  using TextId = StringPool::Id;

  struct WrittenBlock {
    std::int64_t first_ns = 0;
    std::int64_t id = 0;
  };

  /// No file is made until there is data for it. If `folder` is empty, the file has no name and only
  /// the tables of tasks and lanes, and `publish` must not be called.
  explicit RankWriter(std::string folder);
  ~RankWriter() override;

  const std::string& folder() const { return folder_; }
  bool is_empty() const { return is_empty_; }

  /// Each text is stored once. The empty text has the id 0.
  TextId add_text(std::string_view text) { return texts_.add(text); }
  std::optional<TextId> find_text(std::string_view text) const { return texts_.find(text); }
  /// The result is valid until the next text is added, by any function.
  std::string_view text(TextId id) const { return texts_[id]; }

  /// `cells` has one value for each column of the table's schema.
  void add_row(Table table, std::span<const sql::Value> cells, std::span<const ExtraCell> extras = {});
  template <class... Cells>
  void add_cells(Table table, const Cells&... cells) {
    add_row(table, std::array<sql::Value, sizeof...(cells)>{sql::value_of(cells)...});
  }

  /// Only this function may be called on any thread, at the same time as the others.
  void add_block(const BlockHeader& header, std::string_view data) override;

  /// Returns the number that these arguments get. The arguments of slices are numbered from 1.
  std::uint32_t add_arguments(std::string_view json);
  /// Adds many arguments at once, as the compressed texts of a ByteWriter. Returns the number of the first.
  std::uint32_t add_argument_block(std::string_view data, std::uint32_t count);

  /// After this, the next three functions can read back all that was added before.
  void flush();
  /// Returns the blocks of level 0 in order.
  std::span<const WrittenBlock> blocks_of(BlockKind kind, RowKey row) const;
  std::string block_data(const WrittenBlock& block);
  /// Returns JSON, which is valid until the next call. It is empty for the number 0.
  std::string_view arguments(std::int64_t number);

  /// Ends the writing, and returns the file for a RankReader.
  sql::Database& finish();
  /// Ends the writing, and gives the file its final name in the folder.
  void publish(const std::string& name);

 private:
  struct OpenFile;

  OpenFile& open();
  void flush_arguments();
  void write_arguments(std::uint32_t first, std::string_view data);

  std::string folder_;
  std::mutex mutex_;  // It guards the file.
  std::unique_ptr<OpenFile> open_;
  bool is_empty_ = true;
  std::int64_t block_count_ = 0;
  std::map<std::tuple<BlockKind, std::int64_t, std::int64_t>, std::vector<WrittenBlock>> rows_;
  StringPool texts_;
  std::vector<sql::Value> row_;
  ByteWriter extras_;
  ByteWriter arguments_;
  std::uint32_t next_arguments_ = 1;
  std::uint32_t unwritten_arguments_ = 0;
};

}  // namespace ascendtool::profile
