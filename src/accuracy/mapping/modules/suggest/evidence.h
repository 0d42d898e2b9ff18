#pragma once

#include "accuracy/mapping/modules/suggest/outline.h"

namespace ascendtool::mapping {

/// Which kinds of evidence two dumps have in common.
struct Comparable {
  bool parameter_shapes = false;
  bool tensor_sizes = false;  ///< otherwise the batches differ, and only the last extent can be compared
  bool parameter_values = false;
  bool activation_values = false;
};

/// Two modules that are known to be the same, whose contents are to be paired.
struct Frame {
  const Module& target;
  const Module& golden;
};

/// How much speaks for two modules being the same, in points that add up like the logarithm of odds. 0 is
/// even.
struct Evidence {
  double structure = 0;  ///< shapes, nesting, data flow, and names
  double values = 0;

  double total() const { return structure + values; }
};

Evidence weigh(const Module& target, const Module& golden, const Frame& frame, const Comparable& comparable);

// How far apart the values are, relatively. Rounding to bfloat16 alone gives up to 0.01. Nothing if unknown.
std::optional<double> parameter_distance(const Module& target, const Module& golden);
std::optional<double> output_distance(const Module& target, const Module& golden);

/// A pair with fewer points rests on little but its place.
inline constexpr double kFirmPoints = 3;

/// At this distance or below, two tensors are one.
inline constexpr double kRoundingDistance = 0.02;

}  // namespace ascendtool::mapping
