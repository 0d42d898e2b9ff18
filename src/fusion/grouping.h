#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fusion/dataflow.h"
#include "fusion/patterns.h"

namespace ascendtool::fusion {

struct Group {
  Positions members;    ///< sorted by position
  std::string pattern;  ///< the user's name for it, or `cube_vector`, `vector_reduce` or `vector_chain`
  bool is_user_defined = false;
};

/// Says why two operators are not fused although their classes allow it.
enum class BlockReason : std::uint8_t {
  kDynamicShape,
  kReshape,
  kBroadcast,
  kFanOut,
  kInputs,
  kSize,
  kCycle
};

struct BlockedEdge {
  Position producer = 0;
  Position consumer = 0;
  BlockReason reason = BlockReason::kCycle;
};

struct Grouping {
  std::vector<Group> groups;
  std::vector<BlockedEdge> blocked;
};

/// Finds disjoint groups of two or more operators. All the groups can be fused at once without making a
/// cycle. docs/advise-rules.md has the rules. Throws an Error if matching a pattern takes too many steps.
Grouping find_groups(const Dataflow& flow, const Rules& rules);

}  // namespace ascendtool::fusion
