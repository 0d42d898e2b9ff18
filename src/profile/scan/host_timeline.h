#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profile/analysis/overlap.h"
#include "profile/store/rank_reader.h"

namespace ascendtool::profile {

/// Says what a slice of the host does. Where several overlap, the first in this list explains an idle device.
enum class HostWork : std::uint8_t {
  kCollector,
  kLoader,
  kCompile,
  kAllocator,
  kCopy,
  kSync,
  kOperator,
  kRuntimeCall,
  kUserFrame,
  kAnnotation,  ///< a range that the program has named, such as `Optimizer.step#SGD.step`
  kOther,
};

HostWork host_work_of(Role lane, std::string_view category, std::string_view name);

struct HostSlice {
  Interval time;
  std::int32_t name = 0;
  HostWork work = HostWork::kOther;
};

/// Reads one row of a stored timeline in order. It holds one block at a time.
class SliceCursor {
 public:
  SliceCursor(RankReader& file, RowKey row) : file_(&file), row_(row) {}

  RowKey row() const { return row_; }
  void add_block(const StoredBlock& block) { blocks_.push_back({block.id, block.header.last_ns}); }

  /// Returns the first slice that ends after `ns`, or null. The slices before it are passed for good.
  const SliceItem* first_ending_after(std::int64_t ns);
  /// Passes the slice that was returned last.
  void pop_front() { ++at_; }

 private:
  struct Block {
    std::int64_t id = 0;
    std::int64_t last_ns = 0;
  };

  RankReader* file_;
  RowKey row_;
  std::vector<Block> blocks_;
  std::size_t next_block_ = 0;
  std::vector<SliceItem> items_;
  std::size_t at_ = 0;
};

/// Gives the host's threads of a stored timeline, from start to end.
class HostTimeline {
 public:
  explicit HostTimeline(RankReader& file);

  bool empty() const { return rows_.empty(); }
  bool has_framework() const { return has_framework_; }
  /// The rows are sorted by lane and depth.
  std::vector<SliceCursor>& rows() { return rows_; }

  /// Replaces `slices` by those that overlap `time`, except for kOther and for threads that do not feed
  /// the device. Each call must be for a later time.
  void collect(Interval time, std::vector<HostSlice>& slices);

 private:
  HostWork work_of(const SliceCursor& row, const SliceItem& slice);

  RankReader& file_;
  std::vector<Role> roles_;  // by lane
  std::vector<bool> feeds_;  // by lane
  std::vector<SliceCursor> rows_;
  std::vector<std::int64_t> next_starts_ns_;    // by row; they spare the look at a row that has nothing now
  std::vector<std::optional<HostWork>> works_;  // by the id of the name
  bool has_framework_ = false;
};

}  // namespace ascendtool::profile
