#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/rules/scopes.h"
#include "tensor/shape.h"

namespace ascendtool::mapping {

/// Holds the statistics of one tensor, or of several together. All are finite.
struct ValueStatistics {
  double count = 0;
  double max = 0;
  double min = 0;
  double mean = 0;
  double norm = 0;

  bool operator==(const ValueStatistics&) const = default;
  void merge(const ValueStatistics& other);
};

struct TensorFacts {
  double count = 0;
  /// The extents are sorted and have no 1s, so [s, b, h] equals [b, s, h], and a weight equals its transpose.
  Shape extents;
  std::int64_t last_extent = 0;
  std::optional<ValueStatistics> statistics;
};

/// Each word sets the bit that its hash selects.
using WordSet = std::bitset<256>;

/// Holds the facts about one module that do not depend on how it is named or wrapped.
struct Module {
  std::string path;
  std::string class_name;
  /// Modules are in order of completion, so the `size - 1` modules before this one are inside it.
  std::size_t size = 1;
  std::size_t depth = 0;  ///< the number of enclosing modules
  double calls = 0;       ///< the number of calls, relative to that of the median module

  // These describe its first call.
  std::vector<TensorFacts> inputs;
  std::vector<TensorFacts> outputs;
  WordSet functions;  ///< the APIs that it calls directly

  // These include all modules inside it, so that they are the same for split and fused layers.
  double parameter_count = 0;
  TensorFacts largest_parameter;
  std::optional<ValueStatistics>
      parameters;  ///< Constant parameters are left out, because they identify nothing.

  bool has_embedding = false;  ///< it is or contains a table that token ids or positions are looked up in

  /// This says whether it returns the output of its last leaf, which a residual block does not. It is empty
  /// if unknown.
  std::optional<bool> ends_with_leaf;

  std::optional<std::int64_t> expert_number;  ///< counted from 0; set for an expert and its contents

  WordSet name_parts;
  std::optional<std::int64_t> number;  ///< set if its name is a number

  bool is_leaf() const { return size == 1; }
  bool is_routed() const { return expert_number.has_value(); }
};

/// Returns whether the first of `these` is one of `those`, or nothing if that is unknown. Inside one dump,
/// equal statistics identify a tensor, whatever the weights are.
std::optional<bool> shares_tensor(const std::vector<TensorFacts>& these,
                                  const std::vector<TensorFacts>& those);

/// An outline lists each module of a model once, nested by path. The last is the model itself, whose path is
/// empty.
using Outline = std::vector<Module>;

Outline outline_of(const ModuleTree& tree, const Scopes& scopes);

}  // namespace ascendtool::mapping
