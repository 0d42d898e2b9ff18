#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::viewer {

/// Lists names with their values.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// String values lose their quotes. All other values stay as the trace wrote them.
Facts arguments_of(const Timeline& timeline, const SliceItem& item);

struct SliceFlow {
  std::string type;
  FlowItem item;
  /// The flow ends on the first operator of the batch that this slice was dispatched in.
  bool is_of_batch = false;
};

/// Returns at most the first 1,000 flows.
std::vector<SliceFlow> flows_of(const ListedRank& rank, const Timeline& timeline, const PlacedSlice& slice);

struct KernelFacts {
  Facts texts;  ///< named after the columns of the kernel table
  std::optional<std::int64_t> blocks;
  Facts metrics;
};

/// Finds the row of a slice in a rank's kernel table. It is thread-safe.
class KernelIndex {
 public:
  explicit KernelIndex(const ListedRank& rank);

  /// Returns nothing if the slice is not a kernel.
  std::optional<KernelFacts> facts_of(const Timeline& timeline, const PlacedSlice& slice) const;

 private:
  std::string file_;
  std::vector<std::pair<std::int64_t, std::int64_t>> rows_;  // start times and row ids, sorted
};

}  // namespace ascendtool::profile::viewer
