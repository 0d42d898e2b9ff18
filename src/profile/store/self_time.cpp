#include "profile/store/self_time.h"

namespace ascendtool::profile {

SelfTimes::SelfTimes(RankReader& file) : file_(file) {
  for (StoredBlock& block : file.all_blocks()) {
    const BlockHeader& header = block.header;
    if (header.kind == BlockKind::kSlices && header.level == 0)
      rows_[{header.row.series, header.row.depth}].push_back(std::move(block));
  }
}

std::int64_t SelfTimes::of(RowKey row, const SliceItem& slice) {
  nested_.clear();
  for (auto deeper = rows_.upper_bound({row.series, row.depth});
       deeper != rows_.end() && deeper->first.first == row.series; ++deeper) {
    const std::vector<StoredBlock>& blocks = deeper->second;
    for (auto block = std::ranges::lower_bound(blocks, slice.start_ns, {},
                                               [](const StoredBlock& one) { return one.header.last_ns; });
         block != blocks.end() && block->header.first_ns <= slice.last_ns(); ++block) {
      const auto items = file_.items<SliceItem>(block->id);
      for (auto item = std::ranges::lower_bound(*items, slice.start_ns, {}, &SliceItem::start_ns);
           item != items->end() && item->last_ns() <= slice.last_ns(); ++item)
        nested_.emplace_back(item->start_ns, item->last_ns());
    }
  }
  std::ranges::sort(nested_);
  SelfTime self(slice);
  for (const auto& [start_ns, end_ns] : nested_) self.subtract(start_ns, end_ns);
  return self.ns;
}

}  // namespace ascendtool::profile
