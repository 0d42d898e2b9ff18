#include "profile/store/block_reader.h"

#include <deque>

#include "profile/store/bytes.h"

namespace ascendtool::profile {
namespace {

/// Keeps the most recently decoded blocks alive. The process has only one, so they take at most about 200 MB
/// however many files are open.
class BlockCache {
 public:
  std::shared_ptr<const void> find(const std::weak_ptr<const void>& slot) {
    const std::scoped_lock lock(mutex_);
    return slot.lock();
  }

  void keep(const std::shared_ptr<const void>& block, std::weak_ptr<const void>& slot) {
    const std::scoped_lock lock(mutex_);
    slot = block;
    blocks_.push_back(block);
    if (blocks_.size() > kMaxBlocks) blocks_.pop_front();
  }

 private:
  static constexpr std::size_t kMaxBlocks = 2048;

  std::mutex mutex_;
  std::deque<std::shared_ptr<const void>> blocks_;
};

}  // namespace

BlockReader::BlockReader(const std::string& path) : file_(std::make_shared<SharedFile>(path)) {
  file_->reader.texts();  // Once loaded, the texts can be read without the lock.
  add_trees(file_->reader.all_blocks());
}

BlockReader BlockReader::with_lanes(const std::vector<std::int64_t>& lanes,
                                    std::vector<StoredBlock> blocks) const {
  BlockReader other = *this;
  std::erase_if(other.trees_, [&](const auto& tree) {
    const auto& [kind, series, depth] = tree.first;
    return kind == BlockKind::kSlices && std::ranges::count(lanes, series) > 0;
  });
  other.add_trees(std::move(blocks));
  return other;
}

/// Within a row, each level's blocks must come in the order of their numbers, and after the first block of
/// the level below.
void BlockReader::add_trees(std::vector<StoredBlock> blocks) {
  std::map<TreeKey, Tree> trees;
  for (StoredBlock& block : blocks) {
    const BlockHeader header = block.header;
    Tree& tree = trees[{header.kind, header.row.series, header.row.depth}];
    if (header.level == std::ssize(tree)) tree.emplace_back();
    if (header.level < 0 || header.level >= std::ssize(tree) ||
        header.number != std::ssize(tree[header.level]))
      fail_damaged_store();
    tree[header.level].push_back({std::move(block)});
  }
  for (auto& [key, tree] : trees) trees_[key] = std::make_shared<Tree>(std::move(tree));
}

std::string BlockReader::arguments(std::int64_t number) const {
  const std::scoped_lock lock(file_->mutex);
  return std::string(file_->reader.arguments(number).value_or(""));
}

const BlockReader::Tree* BlockReader::tree_of(BlockKind kind, RowKey row) const {
  const auto found = trees_.find({kind, row.series, row.depth});
  return found == trees_.end() ? nullptr : found->second.get();
}

std::span<const BlockReader::Block> BlockReader::finest_blocks(BlockKind kind, RowKey row) const {
  const Tree* const tree = tree_of(kind, row);
  return tree == nullptr ? std::span<const Block>() : tree->front();
}

std::vector<const BlockReader::Block*> BlockReader::blocks(BlockKind kind, RowKey row, Range time_ns,
                                                           std::int64_t resolution_ns) const {
  std::vector<const Block*> chosen;
  const Tree* const tree = tree_of(kind, row);
  const auto descend = [&](const auto& self, std::size_t level, std::int64_t first) -> void {
    const std::vector<Block>& all = (*tree)[level];
    for (std::int64_t i = first; i < std::min(first + kChildrenPerBlock, std::ssize(all)); ++i) {
      const BlockHeader& header = all[i].stored.header;
      if (header.last_ns < time_ns.first || header.first_ns > time_ns.last) continue;
      if (level == 0 || header.resolution_ns <= resolution_ns) {
        chosen.push_back(&all[i]);
      } else {
        self(self, level - 1, i * kChildrenPerBlock);
      }
    }
  };
  if (tree != nullptr) descend(descend, tree->size() - 1, 0);
  return chosen;
}

BlockReader::Decoded BlockReader::decoded(const Block& block, Decoded (*decode)(std::string_view)) const {
  static BlockCache cache;
  if (Decoded known = cache.find(block.decoded)) return known;
  std::string data = block.stored.data;
  if (data.empty()) {
    const std::scoped_lock lock(file_->mutex);
    data = file_->reader.block_data(block.stored.id);
  }
  Decoded fresh = decode(data);
  cache.keep(fresh, block.decoded);
  return fresh;
}

}  // namespace ascendtool::profile
