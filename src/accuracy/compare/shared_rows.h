#pragma once

#include <vector>

#include "accuracy/compare/measurer.h"
#include "base/parallel/job.h"

// Measuring the items of a pairing, on all threads and processes of a job. `measurer` is null if only the
// files are wanted.

namespace ascendtool::compare {

/// The rows of each item of `pairings[position]`.
std::vector<std::vector<Row>> measure_items(const Pairings& pairings, std::size_t position,
                                            const Measurer* measurer, Job& job);

/// For a helper, which has planned the same pairings.
void serve_items(const Pairings& pairings, const Measurer* measurer, Job& job);

}  // namespace ascendtool::compare
