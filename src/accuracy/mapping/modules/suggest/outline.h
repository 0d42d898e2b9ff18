#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/modules/scopes.h"
#include "tensor/shape.h"

namespace ascendtool::mapping {

/// The statistics of one tensor, or of several taken together. All are finite.
struct Spread {
  double count = 0;
  double max = 0;
  double min = 0;
  double mean = 0;
  double norm = 0;

  bool operator==(const Spread&) const = default;
  void merge(const Spread& other);
};

struct TensorFacts {
  double count = 0;
  Shape extents;  ///< sorted, without 1s: the same for [s, b, h] and [b, s, h], or a transposed weight
  std::int64_t last_extent = 0;
  std::optional<Spread> spread;
};

/// A set of words, hashed.
using Sketch = std::bitset<256>;

/// What the dump tells of one module that does not depend on how it is named or wrapped.
struct Module {
  std::string path;
  std::string class_name;
  /// Modules are in order of completion, so those inside this one are the `size - 1` before it.
  std::size_t size = 1;
  std::size_t depth = 0;  ///< how many enclose it
  double calls = 0;       ///< relative to the model's own

  // Of its first call.
  std::vector<TensorFacts> inputs;
  std::vector<TensorFacts> outputs;
  Sketch functions;  ///< the APIs that it calls itself

  // Of all that is inside it, so that they are the same for split and fused layers.
  double parameter_count = 0;
  TensorFacts largest_parameter;
  std::optional<Spread> parameters;  ///< without constant ones, which tell nothing

  /// Whether it returns what the last leaf inside it does, unlike a residual block. Nothing if unknown.
  std::optional<bool> ends_with_leaf;

  std::optional<std::int64_t> expert_number;  ///< from 0, if it is an expert or inside one

  Sketch name_parts;
  std::optional<std::int64_t> number;  ///< if that is its name

  bool is_leaf() const { return size == 1; }
  bool is_routed() const { return expert_number.has_value(); }
};

/// Whether the first of `these` is one of `those`; nothing if unknown. Inside one dump, equal statistics mean
/// one tensor, whatever the weights are.
std::optional<bool> shares_tensor(const std::vector<TensorFacts>& these,
                                  const std::vector<TensorFacts>& those);

/// A model's modules, each once, nested by their paths. The last is the model itself, whose path is empty.
using Outline = std::vector<Module>;

Outline outline_of(const ModuleTree& tree, const Scopes& scopes);

}  // namespace ascendtool::mapping
