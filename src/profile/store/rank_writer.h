#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "base/io/output_file.h"
#include "base/string_pool.h"
#include "profile/model/tables.h"
#include "profile/sql/database.h"
#include "profile/store/blocks.h"
#include "profile/store/bytes.h"

namespace ascendtool::profile {

/// Writes the file of one entry, which appears whole or not at all. Every failure is a FileError.
class RankWriter final : public BlockSink {
 public:
  using TextId = StringPool::Id;

  /// No file is made until there is something to put in it. Without a folder none ever is: all but the texts
  /// is dropped, and it cannot be published.
  explicit RankWriter(std::string folder);
  ~RankWriter() override;

  const std::string& folder() const { return folder_; }
  bool is_empty() const { return is_empty_; }

  /// Each text is stored once. The empty one has the number 0.
  TextId add_text(std::string_view text) { return texts_.add(text); }
  std::string_view text(TextId id) const { return texts_[id]; }

  /// `cells` are those of the table's schema.
  void add_row(Table table, std::span<const sql::Value> cells, std::span<const ExtraCell> extras = {});
  template <class... Cells>
  void add_cells(Table table, const Cells&... cells) {
    add_row(table, std::array<sql::Value, sizeof...(cells)>{sql::value_of(cells)...});
  }

  /// The only call that is safe on any thread, beside the others.
  void add_block(const BlockHeader& header, std::string_view data) override;

  /// Slices' arguments are numbered from 1. This returns the number that these get.
  std::uint32_t add_arguments(std::string_view json);
  /// Many at once, as compressed texts of a ByteWriter. Returns the number of the first.
  std::uint32_t add_argument_block(std::string_view data, std::uint32_t count);

  /// Gives the file its name in the folder.
  void publish(const std::string& name);

 private:
  struct OpenFile;

  /// Null without a folder.
  OpenFile* open();
  void flush_arguments();
  void write_arguments(std::uint32_t first, std::string_view data);

  std::string folder_;
  std::mutex mutex_;  // for the file
  std::unique_ptr<OpenFile> open_;
  bool is_empty_ = true;
  StringPool texts_;
  std::vector<sql::Value> row_;
  ByteWriter extras_;
  ByteWriter arguments_;
  std::uint32_t next_arguments_ = 1;
  std::uint32_t unwritten_arguments_ = 0;
};

}  // namespace ascendtool::profile
