#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/tree/tree.h"

namespace ascendtool::mapping {

/// Describes the part that a node has in a communication between ranks.
struct Communication {
  NodeId node = kNoNode;
  /// The matching nodes on the other ranks have the same key. It names the participants, and counts their
  /// communications of this kind.
  std::string key;
  std::optional<std::vector<std::int64_t>> other_ranks;  ///< none if all ranks take part
};

/// `tree` must be the tree of `rank`.
std::vector<Communication> find_communications(const ModuleTree& tree, std::int64_t rank);

}  // namespace ascendtool::mapping
