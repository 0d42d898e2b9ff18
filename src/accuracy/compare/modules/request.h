#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/gate/rules.h"
#include "accuracy/mapping/modules/parallel_merge.h"

// Comparisons of PyTorch and MindSpore dumps, whose subject is a tree of modules.

namespace ascendtool::compare::modules {

inline constexpr std::int64_t kMostRanks = 1 << 20;

enum class View : std::uint8_t {
  kGraph,  ///< items pair by position, and nodes are counted
  kTable,  ///< items pair by name, and are counted
};

/// A mapping that was asked for without a file is an empty path.
struct Request {
  View view = View::kGraph;
  std::string target_path;
  std::string golden_path;  ///< empty: build the target's graph alone
  std::string stack_path;
  std::vector<std::uint64_t> steps;  ///< empty: all
  std::vector<std::uint64_t> ranks;
  /// For the target, and for the golden if there is one; empty if no ranks are to be merged.
  std::vector<mapping::Parallelism> parallelism;

  std::optional<std::string> layer_mapping;
  bool suggests_mapping = false;
  bool fuzzy = false;
  std::optional<std::string> data_mapping;
  std::optional<std::string> cell_mapping;
  std::optional<std::string> api_mapping;

  bool checks_overflow = false;
  bool logs_tensors = false;
  std::optional<double> tolerance;
  GateRequest gates;

  bool has_golden() const { return !golden_path.empty(); }
  bool has_name_mapping() const { return data_mapping || cell_mapping || api_mapping; }
};

/// Puts what a compare.json says into the request. Throws a FileError.
void read_input_file(const std::string& path, Request& request, std::vector<std::string>& warnings);

}  // namespace ascendtool::compare::modules
