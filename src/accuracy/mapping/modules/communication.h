#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/tree.h"

namespace ascendtool::mapping {

/// A node's part in an exchange between ranks.
struct Communication {
  NodeId node = kNoNode;
  /// The same for its counterparts on the other ranks: who takes part, and the how-manieth such exchange it
  /// is.
  std::string key;
  std::optional<std::vector<std::int64_t>> other_ranks;  ///< none if it is all of them
};

/// For the tree of `rank`.
std::vector<Communication> find_communications(const ModuleTree& tree, std::int64_t rank);

}  // namespace ascendtool::mapping
