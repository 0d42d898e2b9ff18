#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/parallel_merge.h"

namespace ascendtool::mapping {

enum class View : std::uint8_t {
  kGraph,  ///< Items pair by position, and results count nodes.
  kTable,  ///< Items pair by name, and results count items.
};

/// The options that decide which dumps, nodes and items go together. A mapping that was asked for without a
/// file has an empty path.
struct MatchRequest {
  View view = View::kGraph;
  std::string target_path;
  std::string golden_path;  ///< empty if only the target's graph is wanted
  std::string stack_path;
  std::vector<std::uint64_t> steps;  ///< empty for all
  std::vector<std::uint64_t> ranks;  ///< empty for all
  /// This has the target's, and then the golden's if there is one. It is empty if no ranks are to be merged.
  std::vector<Parallelism> parallelism;

  std::optional<std::string> layer_mapping;
  bool suggests_mapping = false;
  bool fuzzy = false;
  std::optional<std::string> data_mapping;
  std::optional<std::string> cell_mapping;
  std::optional<std::string> api_mapping;

  /// Returns whether --step and --rank keep a dump. They keep one that no folder gives such a number.
  bool selects(std::optional<std::uint64_t> step, std::optional<std::uint64_t> rank) const {
    const auto keeps = [](const std::vector<std::uint64_t>& wanted, std::optional<std::uint64_t> number) {
      return wanted.empty() || !number || std::ranges::count(wanted, *number) > 0;
    };
    return keeps(steps, step) && keeps(ranks, rank);
  }

  bool has_golden() const { return !golden_path.empty(); }
  bool has_name_mapping() const { return data_mapping || cell_mapping || api_mapping; }
};

}  // namespace ascendtool::mapping
