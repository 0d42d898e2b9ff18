#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "profile/store/blocks.h"

namespace ascendtool::profile {

/// Cuts one row into blocks, and builds the coarser levels above them as it goes.
template <class Item>
class RowWriter {
 public:
  RowWriter(BlockSink& file, RowKey row) : file_(&file), row_(row), levels_(1) {}

  /// Items must come in the order of `first_ns`.
  void add(const Item& item) {
    if (levels_.front().items.size() == kItemsPerBlock) flush(0, true);
    Level& level = levels_.front();
    level.cover(item.first_ns(), item.last_ns());
    level.items.push_back(item);
  }

  /// Writes the remaining blocks, so that the top level has exactly one.
  void finish() {
    for (std::size_t level = 0; level < levels_.size(); ++level) flush(level, level + 1 < levels_.size());
  }

 private:
  /// A block gives its parent about this many buckets, so that both have about the same number of items.
  static constexpr std::int64_t kBuckets = 128;

  /// Holds the block that is being filled at one level.
  struct Level {
    std::vector<Item> items;
    std::int64_t number = 0;
    std::int64_t children = 0;
    std::int64_t first_ns = 0;
    std::int64_t last_ns = 0;
    std::int64_t resolution_ns = 0;

    void cover(std::int64_t from_ns, std::int64_t to_ns) {
      if (items.empty()) first_ns = last_ns = from_ns;
      last_ns = std::max(last_ns, to_ns);
    }
  };

  void flush(std::size_t index, bool has_parent) {
    const Level full = std::exchange(levels_[index], {.number = levels_[index].number + 1});
    file_->add_block({Item::kKind, row_, static_cast<std::int64_t>(index), full.number, full.first_ns,
                      full.last_ns, full.resolution_ns},
                     encode_block(std::span(full.items)));
    if (!has_parent) return;
    if (index + 1 == levels_.size()) levels_.emplace_back();
    if (levels_[index + 1].children == kChildrenPerBlock) flush(index + 1, true);
    Level& parent = levels_[index + 1];
    const std::int64_t resolution_ns = (full.last_ns - full.first_ns) / kBuckets + 1;
    parent.cover(full.first_ns, full.last_ns);
    parent.resolution_ns = std::max(parent.resolution_ns, resolution_ns + full.resolution_ns);
    ++parent.children;
    append_coarsened(full.items, resolution_ns, parent.items);
  }

  BlockSink* file_;
  RowKey row_;
  std::vector<Level> levels_;
};

}  // namespace ascendtool::profile
