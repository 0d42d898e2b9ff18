#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "profile/store/rank_reader.h"

namespace ascendtool::profile {

/// Reads the blocks of one capture's file, on any number of threads. Throws an Error if the file is damaged.
class BlockReader {
 public:
  explicit BlockReader(const std::string& path);

  /// Returns a reader in which `blocks` replace all slices of these lanes.
  BlockReader with_lanes(const std::vector<std::int64_t>& lanes, std::vector<StoredBlock> blocks) const;

  const std::vector<std::string>& texts() const { return file_->reader.texts(); }
  std::string_view text(std::int64_t id) const { return file_->reader.text(id); }
  /// Returns JSON, or the empty string if there are no arguments.
  std::string arguments(std::int64_t number) const;

  /// Visits, in order, the items of a row that touch `time_ns`, at the coarsest level that `resolution_ns`
  /// allows. The number of items depends on the ratio of those two, and not on the length of the row.
  template <class Item, class Visit>
  void for_each(RowKey row, Range time_ns, std::int64_t resolution_ns, const Visit& visit) const {
    for (const Block* const block : blocks(Item::kKind, row, time_ns, resolution_ns)) {
      for (const auto decoded = items<Item>(*block); const Item& item : *decoded) {
        if (item.first_ns() > time_ns.last) break;
        if (item.last_ns() >= time_ns.first) visit(item);
      }
    }
  }

  /// Returns the last item that starts at or before `ns`.
  template <class Item>
  std::optional<Item> last_at_or_before(RowKey row, std::int64_t ns) const {
    const std::span<const Block> finest = finest_blocks(Item::kKind, row);
    const auto behind = std::ranges::upper_bound(finest, ns, {}, &Block::first_ns);
    if (behind == finest.begin()) return std::nullopt;
    const auto decoded = items<Item>(*std::prev(behind));
    const auto item = std::ranges::upper_bound(*decoded, ns, {}, &Item::first_ns);
    return item == decoded->begin() ? std::nullopt : std::optional(*std::prev(item));
  }

  /// Returns the first item that starts after `ns`.
  template <class Item>
  std::optional<Item> first_after(RowKey row, std::int64_t ns) const {
    const std::span<const Block> finest = finest_blocks(Item::kKind, row);
    auto block = std::ranges::upper_bound(finest, ns, {}, &Block::first_ns);
    for (block -= block == finest.begin() ? 0 : 1; block != finest.end(); ++block) {
      const auto decoded = items<Item>(*block);
      const auto item = std::ranges::upper_bound(*decoded, ns, {}, &Item::first_ns);
      if (item != decoded->end()) return *item;
    }
    return std::nullopt;
  }

 private:
  using Decoded = std::shared_ptr<const void>;

  struct Block {
    StoredBlock stored;
    mutable std::weak_ptr<const void> decoded;

    std::int64_t first_ns() const { return stored.header.first_ns; }
  };
  /// The first index is the level, and the second is the block's number.
  using Tree = std::vector<std::vector<Block>>;
  using TreeKey = std::tuple<BlockKind, std::int64_t, std::int64_t>;

  struct SharedFile {
    explicit SharedFile(const std::string& path) : reader(path) {}

    std::mutex mutex;  ///< It guards everything except the texts.
    RankReader reader;
  };

  void add_trees(std::vector<StoredBlock> blocks);
  const Tree* tree_of(BlockKind kind, RowKey row) const;
  std::span<const Block> finest_blocks(BlockKind kind, RowKey row) const;
  std::vector<const Block*> blocks(BlockKind kind, RowKey row, Range time_ns,
                                   std::int64_t resolution_ns) const;

  Decoded decoded(const Block& block, Decoded (*decode)(std::string_view)) const;
  template <class Item>
  std::shared_ptr<const std::vector<Item>> items(const Block& block) const {
    return std::static_pointer_cast<const std::vector<Item>>(
        decoded(block, [](std::string_view data) -> Decoded {
          return std::make_shared<std::vector<Item>>(decode_block<Item>(data));
        }));
  }

  std::shared_ptr<SharedFile> file_;
  std::map<TreeKey, std::shared_ptr<const Tree>> trees_;
};

}  // namespace ascendtool::profile
