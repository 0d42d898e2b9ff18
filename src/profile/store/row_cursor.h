#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "profile/store/rank_writer.h"

namespace ascendtool::profile {

/// Reads back one row of a timeline that is being imported. It holds one block at a time.
template <class Item>
class RowCursor {
 public:
  RowCursor(RankWriter& file, RowKey row)
      : file_(&file), row_(row), blocks_(file.blocks_of(Item::kKind, row)) {
    if (!blocks_.empty()) load(0);
  }

  RowKey row() const { return row_; }
  bool empty() const { return at_ == items_.size(); }
  const Item& front() const { return items_[at_]; }

  Item pop_front() {
    const Item item = items_[at_++];
    if (empty() && block_ + 1 < blocks_.size()) load(block_ + 1);
    return item;
  }

  /// Moves to the last item that starts at or before `ns`, and returns it if it lasts until then. This is
  /// fastest if the times come in order.
  const Item* seek(std::int64_t ns) {
    if (blocks_.empty() || ns < blocks_.front().first_ns) return nullptr;
    const bool is_there =
        at_ + 1 < items_.size() && front().first_ns() <= ns && ns < items_[at_ + 1].first_ns();
    if (!is_there) {
      const auto block = std::ranges::upper_bound(blocks_, ns, {}, &RankWriter::WrittenBlock::first_ns) - 1;
      if (block != blocks_.begin() + block_) load(block - blocks_.begin());
      at_ = std::ranges::upper_bound(items_, ns, {}, &Item::first_ns) - 1 - items_.begin();
    }
    return front().last_ns() >= ns ? &front() : nullptr;
  }

 private:
  void load(std::size_t block) {
    items_ = decode_block<Item>(file_->block_data(blocks_[block]));
    block_ = block;
    at_ = 0;
  }

  RankWriter* file_;
  RowKey row_;
  std::span<const RankWriter::WrittenBlock> blocks_;
  std::size_t block_ = 0;
  std::vector<Item> items_;
  std::size_t at_ = 0;
};

/// Calls `visit(RowKey, Item)` for the items of all these rows, in the order in which they start.
template <class Item, class Visit>
void for_each_in_order(RankWriter& file, std::span<const RowKey> rows, const Visit& visit) {
  std::vector<RowCursor<Item>> cursors;
  for (const RowKey row : rows) cursors.emplace_back(file, row);
  std::vector<RowCursor<Item>*> heap;
  for (RowCursor<Item>& cursor : cursors) {
    if (!cursor.empty()) heap.push_back(&cursor);
  }
  const auto is_later = [](const RowCursor<Item>* a, const RowCursor<Item>* b) {
    return std::pair(a->front().first_ns(), a) > std::pair(b->front().first_ns(), b);
  };
  for (std::ranges::make_heap(heap, is_later); !heap.empty();) {
    std::ranges::pop_heap(heap, is_later);
    RowCursor<Item>& cursor = *heap.back();
    visit(cursor.row(), cursor.pop_front());
    cursor.empty() ? heap.pop_back() : void(std::ranges::push_heap(heap, is_later));
  }
}

}  // namespace ascendtool::profile
