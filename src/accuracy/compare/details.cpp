#include "accuracy/compare/details.h"

#include <algorithm>
#include <numeric>

#include "base/stable_sort.h"

namespace ascendtool::compare {
namespace {

// Each costs about as much as measuring its tensor twice.
constexpr std::size_t kMostIntroducing = 3;
constexpr std::size_t kMostDetails = 5;

/// The first divergence, the operators that introduce most, and those with the largest error.
std::vector<std::size_t> choose_rows(const Result& result, const Judgement& judgement) {
  std::vector<std::size_t> rows;
  const auto add_top = [&](double OperatorError::* measure, std::size_t until) {
    std::vector<OperatorError> ranked = judgement.errors;
    sort_stably(ranked, std::greater(), measure);
    for (const OperatorError& op : ranked) {
      if (rows.size() >= until || op.*measure == 0) return;
      if (std::ranges::count(rows, op.row) == 0) rows.push_back(op.row);
    }
  };
  if (const OperatorError* first = result.first_divergence()) rows.push_back(first->row);
  add_top(&OperatorError::introduced, kMostIntroducing);
  add_top(&OperatorError::error, kMostDetails);
  return rows;
}

/// Nothing if the files have changed since the row was measured.
std::optional<TensorDetail> detail_again(const Pairing& pairing, std::size_t item, const Row& row,
                                         const Measurer& measurer) {
  std::optional<TensorDetail> detail;
  try {
    pairing.visit(item, [&](TensorPair& pair) {
      if (pair.row.port != row.port) return;
      if (const std::optional<AlignedPair> aligned = measurer.align(pair))
        detail = detail_row(row, *aligned, measurer);
    });
  } catch (const FileError&) {
    detail.reset();
  }
  return detail;
}

}  // namespace

std::vector<TensorDetail> detail_worst_rows(const Result& result, const Pairing& pairing,
                                            const std::vector<std::size_t>& first_rows,
                                            const Measurer& measurer) {
  if (!result.judgement) return {};
  const std::vector<std::size_t> rows = choose_rows(result, *result.judgement);
  auto found = measurer.workers.map(rows.size(), [&](std::size_t i) {
    const auto item =
        static_cast<std::size_t>(std::ranges::upper_bound(first_rows, rows[i]) - first_rows.begin()) - 1;
    return detail_again(pairing, item, result.rows[rows[i]], measurer);
  });
  std::vector<TensorDetail> details;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (std::optional<TensorDetail>& detail = found[i])
      details.emplace_back(std::move(*detail)).row = rows[i];
  }
  return details;
}

TensorDetail detail_row(const Row& row, const AlignedPair& aligned, const Measurer& measurer) {
  const LogicalTensor& golden = aligned.golden;
  const std::size_t rank = golden.view.shape.size();
  const bool named = rank > 0 && family_rank(golden.layout) == rank && !traits(golden.view.type).is_complex();
  const std::string axes = named ? format_name(golden.layout) : "";
  // Without names, images are most often channels-first, and everything else has its features last.
  const std::size_t channel_axis = named ? axes.find('C') : rank >= 4 ? 1 : rank - 1;
  return {0, axes,
          metrics::detail_errors(aligned.target.view, golden.view, channel_axis,
                                 measurer.elements_measured(row, golden.view), measurer.workers)};
}

}  // namespace ascendtool::compare
