#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "accuracy/diagnosis/diagnosis.h"
#include "accuracy/metrics/error_detail.h"
#include "accuracy/metrics/error_pattern.h"

// Where inside a tensor its error lies.
#include "base/error.h"

namespace ascendtool::diagnosis {

/// Opens a pair again, and returns what `examine` finds in it. If the pair has no tensors, or its files can
/// no longer be read, the result is empty or false, which excuses no jump.
template <typename Examine, typename Found = std::invoke_result_t<const Examine&, const OpenPair&>>
Found examine_pair(const Comparison& comparison, std::size_t pair, const Examine& examine) {
  try {
    const std::optional<OpenPair> open = comparison.open(pair);
    return open ? examine(*open) : Found{};
  } catch (const FileError&) {
    return Found{};
  }
}

struct PairDetail {
  std::size_t pair = 0;
  std::string axes;  ///< a letter for each dimension; empty if they have no names
  metrics::ErrorDetail errors;
};

/// Throws a FileError if a file is cut short.
PairDetail detail_of(std::size_t pair, const OpenPair& open, Workers& workers);

/// Reads a pair again to tell the shape of its error. There is none if its files cannot be read any more.
metrics::ErrorPattern pattern_of(const Comparison& comparison, std::size_t pair, Workers& workers,
                                 bool is_weight = false);

/// Returns whether the last row of a pair's golden is the result of a softmax.
bool holds_probabilities(const Comparison& comparison, std::size_t pair);

/// Reads the first divergence's tensor again, and then the worst ones. A pair whose files have changed since
/// it was measured is left out.
std::vector<PairDetail> detail_worst_pairs(const Comparison& comparison, const Diagnosis& diagnosis,
                                           Workers& workers);

}  // namespace ascendtool::diagnosis
