#include "accuracy/compare/modules/measures.h"

#include <algorithm>
#include <cmath>

#include "accuracy/diagnosis/gate/baseline_files.h"
#include "accuracy/metrics/tensor_error.h"
#include "base/non_finite.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::Statistic;
using metrics::Closeness;

/// A gradient this far below the largest of its node, such as that of a key's bias, is nothing but noise.
constexpr double kNegligibleGradient = 0x1p-10;

constexpr MeasureCell kNotAvailable{.word = "N/A"};
constexpr MeasureCell kUnsupported{.word = "unsupported"};

MeasureCell plain(double number) { return {.number = number, .judged = number}; }

/// It is 0 if the two are equal, and infinite if only the golden is 0.
double relative_error(double target, double golden) {
  return target == golden ? 0 : std::fabs((target - golden) / golden);
}

double difference(double target, double golden) { return target == golden ? 0 : target - golden; }

template <Statistic Which, double (*Formula)(double, double)>
MeasureCell compared(const ItemPair& pair) {
  const std::optional<double> target = (*pair.target)[Which];
  const std::optional<double> golden = pair.golden == nullptr ? std::nullopt : (*pair.golden)[Which];
  if (!target || !golden) return kNotAvailable;
  const bool is_judged = !(std::isnan(*target) && std::isnan(*golden)) && !pair.target->is_partial_sum &&
                         !pair.golden->is_partial_sum;
  return is_judged ? plain(Formula(*target, *golden)) : MeasureCell{Formula(*target, *golden)};
}

template <const Item* mapping::ItemMatch::* Side, Statistic Which>
MeasureCell statistic(const ItemPair& pair) {
  const Item* const item = pair.*Side;
  if (item == nullptr) return kNotAvailable;
  if (const std::optional<double> value = (*item)[Which]) return plain(*value);
  return item->form->kind == dump::ItemKind::kScalar ? MeasureCell{.word = item->text} : kNotAvailable;
}

template <double Closeness::* Metric, bool NeedsSeveralElements = true>
MeasureCell measured(const ItemPair& pair) {
  if (!pair.tensors) return kUnsupported;
  const TensorComparison& tensors = *pair.tensors;
  if (tensors.shapes_differ) return {.word = "shape unmatched", .judged = kNaN};
  if (!tensors.closeness) return kUnsupported;
  if (tensors.closeness->non_finite_differ) return {.word = "N/A", .judged = kNaN};
  return NeedsSeveralElements && tensors.is_single ? kUnsupported : plain((*tensors.closeness).*Metric);
}

constexpr auto kSideStatistics = std::to_array<Measure>({
    {"NPU max", statistic<&ItemPair::target, Statistic::kMax>},
    {"NPU min", statistic<&ItemPair::target, Statistic::kMin>},
    {"NPU mean", statistic<&ItemPair::target, Statistic::kMean>},
    {"NPU l2norm", statistic<&ItemPair::target, Statistic::kNorm>},
    {"Bench max", statistic<&ItemPair::golden, Statistic::kMax>},
    {"Bench min", statistic<&ItemPair::golden, Statistic::kMin>},
    {"Bench mean", statistic<&ItemPair::golden, Statistic::kMean>},
    {"Bench l2norm", statistic<&ItemPair::golden, Statistic::kNorm>},
});

template <std::size_t Count>
constexpr auto with_side_statistics(const std::array<Measure, Count>& first) {
  std::array<Measure, Count + kSideStatistics.size()> all{};
  std::ranges::copy(kSideStatistics, std::ranges::copy(first, all.begin()).out);
  return all;
}

constexpr auto kOfStatistics = with_side_statistics(std::to_array<Measure>({
    {"Max diff", compared<Statistic::kMax, difference>},
    {"Min diff", compared<Statistic::kMin, difference>},
    {"Mean diff", compared<Statistic::kMean, difference>},
    {"L2norm diff", compared<Statistic::kNorm, difference>},
    {"MaxRelativeErr", compared<Statistic::kMax, relative_error>, true},
    {"MinRelativeErr", compared<Statistic::kMin, relative_error>, true},
    {"MeanRelativeErr", compared<Statistic::kMean, relative_error>, true},
    {"NormRelativeErr", compared<Statistic::kNorm, relative_error>, true},
}));

constexpr auto kOfTensors = with_side_statistics(std::array<Measure, kTensorMeasures>{{
    {"Cosine", measured<&Closeness::cosine>},
    {"EucDist", measured<&Closeness::distance>},
    {"MaxAbsErr", measured<&Closeness::max_absolute_error, false>},
    {"MaxRelativeErr", measured<&Closeness::max_relative_error, false>},
    {"One Thousandth Err Ratio", measured<&Closeness::within_one_thousandth>},
    {"Five Thousandths Err Ratio", measured<&Closeness::within_five_thousandths>},
}});

/// The table has msprobe's columns, so this is for gates alone.
constexpr Measure kRelativeDistance{diagnosis::kBaselineMetric, measured<&Closeness::error, false>};

bool has_extremes(const ItemPair& pair) {
  return (*pair.target)[Statistic::kMax] && (*pair.golden)[Statistic::kMax];
}

double ratio(double numerator, double denominator) { return numerator == 0 ? 0 : numerator / denominator; }

bool is_masked_on_both_sides(const ItemPair& pair, Statistic extreme) {
  return metrics::are_both_masked((*pair.target)[extreme].value_or(0), (*pair.golden)[extreme].value_or(0));
}

/// A mask dwarfs the other values, so only the maximum says anything of those. It is often 0, and its shift
/// counts against at least 1, since a softmax sees only differences.
double error_beside_mask(const ItemPair& pair) {
  if (is_masked_on_both_sides(pair, Statistic::kMax)) return 0;
  if (pair.target->is_non_finite(Statistic::kMax) != pair.golden->is_non_finite(Statistic::kMax))
    return kInfinity;
  const std::optional<double> max = finite_statistic(*pair.target, Statistic::kMax);
  const std::optional<double> golden_max = finite_statistic(*pair.golden, Statistic::kMax);
  return max && golden_max ? std::fabs(*max - *golden_max) / std::max(std::fabs(*golden_max), 1.0) : 0;
}

/// The padding may hold anything, so only what it cannot explain is an error. It cannot lower an extreme or
/// the norm, and its values are hardly larger than the others.
double error_beside_padding(const ItemPair& pair) {
  constexpr double kMostPaddingSquares = 1.5;
  const bool is_target_padded = pair.target->form->count > pair.golden->form->count;
  const Item& padded = is_target_padded ? *pair.target : *pair.golden;
  const Item& plain = is_target_padded ? *pair.golden : *pair.target;
  if (pair.target->is_non_finite(Statistic::kMax) != pair.golden->is_non_finite(Statistic::kMax))
    return kInfinity;
  const auto value = [](const Item& item, Statistic statistic) {
    return finite_statistic(item, statistic).value_or(kNaN);
  };
  const double range =
      std::fmax(std::fabs(value(plain, Statistic::kMax)), std::fabs(value(plain, Statistic::kMin)));
  const double gain = value(padded, Statistic::kNorm) / value(plain, Statistic::kNorm);
  const double most_gain = std::sqrt(1 + kMostPaddingSquares * (padded.form->count / plain.form->count - 1));
  double error = 0;
  for (const double excess :
       {(value(plain, Statistic::kMax) - value(padded, Statistic::kMax)) / range,
        (value(padded, Statistic::kMin) - value(plain, Statistic::kMin)) / range, 1 - gain,
        metrics::are_both_masked(value(padded, Statistic::kMin), -kInfinity) ? 0 : gain / most_gain - 1})
    error = std::fmax(error, excess);
  return error;
}

double error_from_statistics(const ItemPair& pair) {
  if (pair.shapes == mapping::ShapeRelation::kPadded) return error_beside_padding(pair);
  const Item& target = *pair.target;
  const Item& golden = *pair.golden;
  if (is_masked_on_both_sides(pair, Statistic::kMin)) return error_beside_mask(pair);
  if (target.has_non_finite_extreme() != golden.has_non_finite_extreme()) return kInfinity;
  const std::optional<double> max = finite_statistic(target, Statistic::kMax);
  const std::optional<double> min = finite_statistic(target, Statistic::kMin);
  const double limit = saturation_of(*target.form);
  const auto clamped = [&](Statistic statistic) {
    const std::optional<double> value = finite_statistic(golden, statistic);
    return value ? std::optional(std::clamp(*value, -limit, limit)) : std::nullopt;
  };
  const std::optional<double> golden_max = clamped(Statistic::kMax);
  const std::optional<double> golden_min = clamped(Statistic::kMin);
  const bool was_clamped = golden_max != finite_statistic(golden, Statistic::kMax) ||
                           golden_min != finite_statistic(golden, Statistic::kMin);
  const bool has_norms =
      finite_statistic(target, Statistic::kNorm) && finite_statistic(golden, Statistic::kNorm);
  const double norms = has_norms && !was_clamped ? norm_error(pair) : 0;
  if (!max || !min || !golden_max || !golden_min) return norms;
  if ((*max == 0 && *min == 0) != (*golden_max == 0 && *golden_min == 0)) return kInfinity;
  return std::max(norms, ratio(std::max(std::fabs(*max - *golden_max), std::fabs(*min - *golden_min)),
                               std::max(std::fabs(*golden_max), std::fabs(*golden_min))));
}

}  // namespace

std::span<const Measure> measures_of(dump::DumpMode mode) {
  if (mode == dump::DumpMode::kChecksum) return {};
  if (mode == dump::DumpMode::kTensor) return kOfTensors;
  return kOfStatistics;
}

const Measure* find_measure(dump::DumpMode mode, std::string_view name) {
  for (const Measure& measure : measures_of(mode)) {
    if (equal_ignoring_case(measure.name, name)) return &measure;
  }
  const bool is_distance =
      mode == dump::DumpMode::kTensor && equal_ignoring_case(kRelativeDistance.name, name);
  return is_distance ? &kRelativeDistance : nullptr;
}

bool has_values(const ItemPair& pair, dump::DumpMode mode) {
  if (mode == dump::DumpMode::kChecksum) return !pair.target->text.empty() && !pair.golden->text.empty();
  if (mode != dump::DumpMode::kTensor) return has_extremes(pair);
  return pair.tensors && (pair.tensors->shapes_differ || pair.tensors->closeness);
}

bool lacks_values(const ItemPair& pair, dump::DumpMode mode) {
  if (!pair.is_tensor_result()) return false;
  if (pair.target->is_partial_sum || pair.golden->is_partial_sum) return false;
  if (pair.target->form->count == 0 && pair.golden->form->count == 0) return false;
  return !has_values(pair, mode) && !(mode == dump::DumpMode::kTensor && has_extremes(pair));
}

std::optional<double> finite_statistic(const Item& item, Statistic statistic) {
  return item.is_non_finite(statistic) ? std::nullopt : item[statistic];
}

double norm_error(const ItemPair& pair) {
  const std::optional<double> target = (*pair.target)[dump::Statistic::kNorm];
  const std::optional<double> golden = (*pair.golden)[dump::Statistic::kNorm];
  if (!target || !golden || pair.target->is_partial_sum || pair.golden->is_partial_sum) return 0;
  if (pair.shapes == mapping::ShapeRelation::kPadded)
    return std::min(relative_error(*target, *golden), error_beside_padding(pair));
  const double error = relative_error(*target, *golden);
  return std::isnan(error) ? 0 : error;
}

double saturation_of(const dump::ItemForm& form) {
  const std::optional<ElementType> type = form.element_type;
  return type ? traits(*type).saturation : kInfinity;
}

double error_of(const ItemPair& pair, dump::DumpMode mode, double largest_norm) {
  if (mode == dump::DumpMode::kChecksum) return pair.target->text == pair.golden->text ? 0 : kInfinity;
  const std::optional<double> norm = finite_statistic(*pair.target, Statistic::kNorm);
  const std::optional<double> golden_norm = finite_statistic(*pair.golden, Statistic::kNorm);
  if (norm && golden_norm && *golden_norm < kNegligibleGradient * largest_norm)
    return ratio(std::fabs(*norm - *golden_norm), largest_norm);
  if (pair.tensors && !pair.tensors->shapes_differ)
    return pair.tensors->closeness.value_or(Closeness{}).error;
  return error_from_statistics(pair);
}

}  // namespace ascendtool::compare::modules
