#pragma once

#include <optional>

#include "accuracy/compare/operators/columns.h"
#include "accuracy/mapping/operators/pairing.h"
#include "accuracy/metrics/measurement_cache.h"
#include "base/parallel/workers.h"

namespace ascendtool::compare::operators {

/// Turns pairs of tensors into finished rows, on any thread. What goes wrong with a pair ends up in its row.
struct Measurer {
  const Columns& columns;
  const plugin::Plugins* plugins;  ///< null without -c
  Workers& workers;
  std::int64_t max_bytes = 0;
  bool detect_overflow = false;
  std::shared_ptr<metrics::MeasurementCache> cache = std::make_shared<metrics::MeasurementCache>();

  /// Returns the aligned tensors if the row got metrics.
  std::optional<AlignedPair> measure(mapping::TensorPair& pair) const;

  /// Does only the first step of `measure`. Throws a FileError if a file is cut short.
  std::optional<AlignedPair> align(mapping::TensorPair& pair) const;

  /// Returns how many of a tensor's elements -max allows.
  std::int64_t elements_measured(const Row& row, const TensorView& view) const;
};

/// Returns the rows of each item of `pairings[position]`, using all threads and processes of the job.
/// `measurer` is null if only the files are wanted.
std::vector<std::vector<Row>> measure_items(const mapping::Pairings& pairings, std::size_t position,
                                            const Measurer* measurer, Job& job);

/// Does the part of a worker process, which has planned the same pairings.
void serve_items(const mapping::Pairings& pairings, const Measurer* measurer, Job& job);

}  // namespace ascendtool::compare::operators
