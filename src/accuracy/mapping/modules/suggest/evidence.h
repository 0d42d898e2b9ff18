#pragma once

#include "accuracy/mapping/modules/suggest/outline.h"

namespace ascendtool::mapping {

/// Says which kinds of evidence can be compared between two dumps.
struct UsableEvidence {
  bool parameter_shapes = false;
  bool tensor_sizes = false;  ///< If this is false, the batches differ and only the last extent is compared.
  bool embeddings = false;    ///< both models have one
  bool parameter_values = false;
  bool activation_values = false;
};

/// These two modules are already paired, and their contents are to be paired next.
struct Parents {
  const Module& target;
  const Module& golden;
};

/// Scores how likely two modules are to be the same. Scores add up like log odds, and 0 is neutral.
struct Evidence {
  double structure = 0;  ///< shapes, nesting, data flow, and names
  double values = 0;

  double total() const { return structure + values; }
};

Evidence score_pair(const Module& target, const Module& golden, const Parents& parents,
                    const UsableEvidence& usable);

// These return the relative distance between the values, or nothing if it is unknown. Rounding to bfloat16
// alone gives up to 0.01.
std::optional<double> parameter_distance(const Module& target, const Module& golden);
std::optional<double> output_distance(const Module& target, const Module& golden);

/// A pair with a lower score has little evidence except its position.
inline constexpr double kConfidentScore = 3;

/// Two tensors count as equal up to this distance.
inline constexpr double kRoundingDistance = 0.02;

}  // namespace ascendtool::mapping
