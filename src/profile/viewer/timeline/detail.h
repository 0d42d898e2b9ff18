#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/viewer/listing.h"
#include "profile/viewer/timeline/timeline.h"

// All that is known of one slice.

namespace ascendtool::profile::view {

/// Names and values.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// Strings without their quotes, and all else as the trace had it.
Facts arguments_of(const Timeline& timeline, const SliceItem& item);

struct SliceFlow {
  std::string type;
  FlowItem item;
  /// It ends on the first of the operators that were dispatched as one batch with this one.
  bool is_of_batch = false;
};

/// The first thousand.
std::vector<SliceFlow> flows_of(const Card& card, const Timeline& timeline, const PlacedSlice& slice);

struct KernelFacts {
  Facts texts;  ///< by the columns of the table
  std::optional<std::int64_t> blocks;
  Facts metrics;
};

/// Finds the rows of a card's kernel table. Safe on any thread.
class KernelIndex {
 public:
  explicit KernelIndex(const Card& card);

  /// None unless the slice is a kernel.
  std::optional<KernelFacts> facts_of(const Timeline& timeline, const PlacedSlice& slice) const;

 private:
  std::string file_;
  std::vector<std::pair<std::int64_t, std::int64_t>> rows_;  // starts and ids, sorted
};

}  // namespace ascendtool::profile::view
