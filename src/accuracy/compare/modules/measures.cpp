#include "accuracy/compare/modules/measures.h"

#include <algorithm>
#include <limits>

#include "accuracy/compare/modules/statistics.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::Statistic;
using metrics::Closeness;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr Figure kNotAvailable{.word = "N/A"};
constexpr Figure kUnsupported{.word = "unsupported"};

Figure plain(double number) { return {.number = number, .judged = number}; }

double difference(double target, double golden) { return target == golden ? 0 : target - golden; }

template <Statistic Which, double (*Formula)(double, double)>
Figure compared(const ItemPair& pair) {
  const std::optional<double> target = (*pair.target)[Which];
  const std::optional<double> golden = pair.golden == nullptr ? std::nullopt : (*pair.golden)[Which];
  if (!target || !golden) return kNotAvailable;
  const bool is_judged = !(std::isnan(*target) && std::isnan(*golden)) && !pair.target->is_partial_sum &&
                         !pair.golden->is_partial_sum;
  return is_judged ? plain(Formula(*target, *golden)) : Figure{Formula(*target, *golden)};
}

template <const Item* ItemPair::* Side, Statistic Which>
Figure statistic(const ItemPair& pair) {
  const Item* const item = pair.*Side;
  if (item == nullptr) return kNotAvailable;
  if (const std::optional<double> value = (*item)[Which]) return plain(*value);
  return item->form->kind == dump::ItemKind::kScalar ? Figure{.word = item->text} : kNotAvailable;
}

template <double Closeness::* Metric, bool NeedsSeveralElements = true>
Figure measured(const ItemPair& pair) {
  if (!pair.tensors) return kUnsupported;
  const TensorComparison& tensors = *pair.tensors;
  if (tensors.shapes_differ) return {.word = "shape unmatched", .judged = kNan};
  if (!tensors.closeness) return kUnsupported;
  if (tensors.closeness->non_finite_differ) return {.word = "N/A", .judged = kNan};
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

}  // namespace

std::span<const Measure> measures_of(dump::DumpMode mode) {
  if (mode == dump::DumpMode::kChecksum) return {};
  if (mode == dump::DumpMode::kTensor) return kOfTensors;
  return kOfStatistics;
}

}  // namespace ascendtool::compare::modules
