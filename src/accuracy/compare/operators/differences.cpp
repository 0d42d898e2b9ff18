#include "accuracy/compare/operators/differences.h"

#include <algorithm>
#include <span>

#include "accuracy/compare/operators/rounding.h"
#include "base/non_finite.h"
#include "base/stable_sort.h"

namespace ascendtool::compare::operators {
namespace {

using diagnosis::StepIndex;

/// Finding the shape of an error costs ten times as much as measuring it. In two unrelated checkpoints it
/// would find nothing in each tensor, so the search ends after this many elements in vain.
constexpr std::int64_t kMaxElementsInVain = 1 << 26;
/// The search goes on in batches of a fixed size, so that its end does not depend on the number of threads.
constexpr std::size_t kTensorsPerBatch = 4;

std::optional<Difference> difference_of(const Row& row, std::size_t position,
                                        const OperatorComparison& comparison, std::optional<double> tolerance,
                                        Workers& workers) {
  if (row.cause == Cause::kShapesDiffer) return Difference{position, kInfinity};
  if (!row.measurement || row.measurement->is_all_nan || row.measurement->error <= tolerance)
    return std::nullopt;
  Difference difference{position, row.measurement->error};
  const Rounding rounding(row.target_type, row.golden_type);
  if (const std::optional<bool> is_explained = rounding.explains(*row.measurement))
    return *is_explained ? std::nullopt : std::optional(difference);
  // A file that can no longer be read proves no agreement.
  const bool agrees = diagnosis::examine_pair(comparison, position, [&](const diagnosis::OpenPair& open) {
    const std::optional<std::int64_t> stray = rounding.first_stray(open, workers);
    if (stray && rounding.covers(difference.error))
      difference.stray_element = coordinates_of(*stray, row.shape);
    return !stray;
  });
  return agrees ? std::nullopt : std::optional(difference);
}

/// Returns the number of elements that were searched without finding that they had moved.
std::int64_t describe_difference(const Row& row, const mapping::Pairing& pairing, bool seeks_pattern,
                                 Difference& difference, Workers& workers) try {
  const std::optional<mapping::ViewPair> views = pairing.open_as_stored(row.item);
  if (!views) return 0;
  difference.rearrangement = find_rearrangement(*views);
  if (!row.measurement) {
    difference.target_shape = views->target.shape;
    difference.golden_shape = views->golden.shape;
    return 0;
  }
  if (!seeks_pattern || difference.rearrangement.kind != Rearrangement::Kind::kNone) return 0;
  difference.pattern = metrics::find_weight_pattern(reshaped(views->target, row.shape),
                                                    reshaped(views->golden, row.shape), workers);
  return difference.pattern.kind == metrics::PatternKind::kPermuted ? 0 : views->golden.count();
} catch (const FileError&) {
  return 0;  // The file has changed since it was measured, and the difference stands without a description.
}

void describe_differences(const Result& result, const mapping::Pairing& pairing, std::span<Difference> rest,
                          Workers& workers) {
  std::int64_t in_vain = 0;
  while (!rest.empty()) {
    const bool seeks_pattern = in_vain < kMaxElementsInVain;
    const std::size_t count = seeks_pattern ? std::min(kTensorsPerBatch, rest.size()) : rest.size();
    const auto describe = [&](std::size_t i) {
      return describe_difference(result.rows[rest[i].row], pairing, seeks_pattern, rest[i], workers);
    };
    for (const std::int64_t elements : workers.map(count, describe)) in_vain += elements;
    rest = rest.subspan(count);
  }
}

/// Returns an error for each tensor that was measured or has another shape.
std::vector<diagnosis::StepError> errors_of(const Result& result) {
  std::vector<diagnosis::StepError> errors;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    const Row& row = result.rows[i];
    if (!row.measurement && row.cause != Cause::kShapesDiffer) continue;
    const double error = row.measurement ? row.measurement->error : kInfinity;
    errors.push_back(
        {.step = static_cast<StepIndex>(row.owner), .pair = i, .error = error, .introduced = error});
  }
  return errors;
}

diagnosis::Finding finding_of(const Difference& difference, const OperatorComparison& comparison,
                              const std::vector<diagnosis::StepError>& errors) {
  const auto own = std::ranges::lower_bound(errors, difference.row, {}, &diagnosis::StepError::pair);
  diagnosis::Finding finding{*own};
  finding.position = static_cast<std::size_t>(own - errors.begin());
  finding.id = comparison.steps[own->step].id;
  finding.name = comparison.steps[own->step].name;
  finding.label = comparison.label_of(own->step);
  return finding;
}

}  // namespace

std::vector<Difference> find_differences(const Result& result, const mapping::Pairing& pairing,
                                         const OperatorComparison& comparison,
                                         std::optional<double> tolerance, Workers& workers) {
  std::vector<Difference> differences;
  const auto judge = [&](std::size_t i) {
    return difference_of(result.rows[i], i, comparison, tolerance, workers);
  };
  for (std::optional<Difference>& difference : workers.map(result.rows.size(), judge)) {
    if (difference) differences.push_back(*std::move(difference));
  }
  sort_stably(differences, std::greater(), &Difference::error);
  describe_differences(result, pairing, differences, workers);
  return differences;
}

diagnosis::Diagnosis diagnose_checkpoint(const Result& result, const OperatorComparison& comparison,
                                         std::optional<double> tolerance) {
  constexpr std::size_t kMaxSuspects = 3;
  diagnosis::Diagnosis found;
  found.coverage = comparison.coverage;
  found.gaps = diagnosis::gaps_of(comparison.omissions);
  if (found.coverage.is_partial)
    std::erase_if(found.gaps, [](const Gap& gap) { return gap.kind == GapKind::kMissing; });
  found.floor = tolerance.value_or(comparison.rounding);
  found.errors = errors_of(result);
  found.earlier_errors.resize(comparison.steps.size());
  for (const diagnosis::StepError& error : found.errors)
    found.largest_error = std::max(found.largest_error.value_or(0), error.error);
  if (result.differences.empty()) return found;

  for (const Difference& difference :
       std::span(result.differences).first(std::min(kMaxSuspects, result.differences.size())))
    found.suspects.push_back(finding_of(difference, comparison, found.errors));
  const Difference& worst = result.differences.front();
  found.verdict = Verdict::kDivergence;
  found.first_divergence = found.suspects.front();
  found.largest_fault = worst.error;
  found.explanation.cause = diagnosis::Cause::kWeights;
  found.explanation.tensor = comparison.place_of(worst.row).name;
  return found;
}

}  // namespace ascendtool::compare::operators
