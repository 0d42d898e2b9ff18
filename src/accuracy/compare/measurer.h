#pragma once

#include <optional>

#include "accuracy/compare/columns.h"
#include "accuracy/compare/pairing/pairing.h"
#include "accuracy/metrics/measure_memo.h"
#include "base/parallel/workers.h"

namespace ascendtool::compare {

/// Turns pairs of tensors into finished rows, on any thread. What goes wrong with a pair ends up in its row.
struct Measurer {
  const Columns& columns;
  const plugin::Plugins* plugins;  ///< null without -c
  Workers& workers;
  std::int64_t most_bytes = 0;
  bool detect_overflow = false;
  std::shared_ptr<metrics::MeasureMemo> memo = std::make_shared<metrics::MeasureMemo>();

  /// Returns the aligned tensors if the row got metrics.
  std::optional<AlignedPair> measure(TensorPair& pair) const;

  /// The first step of `measure` alone. Throws a FileError if a file is cut short.
  std::optional<AlignedPair> align(TensorPair& pair) const;

  /// How many of a tensor's elements -max lets through.
  std::int64_t elements_measured(const Row& row, const TensorView& view) const;
};

}  // namespace ascendtool::compare
