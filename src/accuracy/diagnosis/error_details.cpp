#include "accuracy/diagnosis/error_details.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/stable_sort.h"
#include "tensor/range_reader.h"

namespace ascendtool::diagnosis {
namespace {

// A detail costs about as much as measuring its tensor twice, so there are few.
constexpr std::size_t kMaxIntroducing = 3;
constexpr std::size_t kMaxDetails = 5;

/// Chooses the first divergence, then the steps that introduce most error, then those that have most.
std::vector<std::size_t> choose_pairs(const Diagnosis& diagnosis) {
  std::vector<std::size_t> pairs;
  const auto add_top = [&](double StepError::* measure, std::size_t until) {
    std::vector<StepError> ranked = diagnosis.errors;
    sort_stably(ranked, std::greater(), measure);
    for (const StepError& step : ranked) {
      if (pairs.size() >= until || step.*measure == 0) return;
      if (std::ranges::count(pairs, step.pair) == 0) pairs.push_back(step.pair);
    }
  };
  if (diagnosis.first_divergence) pairs.push_back(diagnosis.first_divergence->pair);
  add_top(&StepError::introduced, kMaxIntroducing);
  add_top(&StepError::error, kMaxDetails);
  return pairs;
}

std::optional<PairDetail> try_detail(const Comparison& comparison, std::size_t pair, Workers& workers) {
  return examine_pair(comparison, pair,
                      [&](const OpenPair& open) { return std::optional(detail_of(pair, open, workers)); });
}

}  // namespace

PairDetail detail_of(std::size_t pair, const OpenPair& open, Workers& workers) {
  const LogicalTensor& golden = open.tensors.golden;
  const std::size_t rank = golden.view.shape.size();
  const bool named = rank > 0 && family_rank(golden.layout) == rank && !traits(golden.view.type).is_complex();
  const std::string axes = named ? format_name(golden.layout) : "";
  // Without names, images are most often channels-first, and everything else has its features last.
  const std::size_t channel_axis = named ? axes.find('C') : rank >= 4 ? 1 : rank - 1;
  return {
      pair, axes,
      metrics::detail_errors(open.tensors.target.view, golden.view, channel_axis, open.elements, workers)};
}

metrics::ErrorPattern pattern_of(const Comparison& comparison, std::size_t pair, Workers& workers,
                                 bool is_weight) {
  return examine_pair(comparison, pair, [&](const OpenPair& open) {
    const TensorView& target = open.tensors.target.view;
    const TensorView& golden = open.tensors.golden.view;
    // A bias has no rows, and its channels are its elements.
    if (is_weight && without_ones(golden.shape).size() < 2) {
      const metrics::ErrorPattern pattern = metrics::find_pattern(target, golden, open.elements, workers);
      if (pattern.kind == metrics::PatternKind::kRows) return metrics::ErrorPattern();
    }
    return is_weight && open.elements == golden.count()
               ? metrics::find_weight_pattern(target, golden, workers)
               : metrics::find_pattern(target, golden, open.elements, workers);
  });
}

bool holds_probabilities(const Comparison& comparison, std::size_t pair) {
  constexpr double kRoundingOfSum = 0.01;
  return examine_pair(comparison, pair, [](const OpenPair& open) {
    const TensorView& golden = open.tensors.golden.view;
    if (golden.shape.empty()) return false;
    std::vector<double> row(static_cast<std::size_t>(golden.shape.back()));
    RangeReader(golden).read(golden.count() - golden.shape.back(), row);
    return std::ranges::all_of(row, [](double share) { return share >= 0; }) &&
           std::fabs(std::accumulate(row.begin(), row.end(), 0.0) - 1) < kRoundingOfSum;
  });
}

std::vector<PairDetail> detail_worst_pairs(const Comparison& comparison, const Diagnosis& diagnosis,
                                           Workers& workers) {
  const std::vector<std::size_t> pairs = choose_pairs(diagnosis);
  std::vector<PairDetail> details;
  for (std::optional<PairDetail>& detail :
       workers.map(pairs.size(), [&](std::size_t i) { return try_detail(comparison, pairs[i], workers); })) {
    if (detail) details.push_back(std::move(*detail));
  }
  return details;
}

}  // namespace ascendtool::diagnosis
