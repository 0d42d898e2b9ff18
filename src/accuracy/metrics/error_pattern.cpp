#include "accuracy/metrics/error_pattern.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include <Eigen/Core>
#include "accuracy/metrics/kernel.h"
#include "accuracy/metrics/tiles.h"
#include "tensor/range_reader.h"

namespace ascendtool::metrics {
namespace {

constexpr std::size_t kElementsKept = 2048;
constexpr std::size_t kPlacesListed = 8;
/// An outlier's error is this many times the mean error.
constexpr double kOutlierFactor = 6;
/// A channel or a row is wrong as a whole if it has this many outliers on average.
constexpr double kMinOutliersTogether = 3;
/// The error is a gain if one factor explains this share of it.
constexpr double kGainShare = 0.85;
/// An infinite error counts as this much, so that the sums stay finite.
constexpr float kLargestElementError = 1e6F;

/// The rows and channels that the outliers lie in, if one axis is taken to hold the channels.
struct OutlierSpread {
  std::set<std::int64_t> rows;
  std::set<std::int64_t> channels;
  std::int64_t row_count = 0;
  std::int64_t channel_count = 0;

  std::size_t narrowest() const { return std::min(rows.size(), channels.size()); }
};

OutlierSpread spread_along(std::size_t axis, const Shape& shape, const std::vector<std::int64_t>& outliers) {
  const std::int64_t inner = row_major_strides(shape)[axis];
  OutlierSpread spread{.row_count = element_count(shape) / shape[axis], .channel_count = shape[axis]};
  for (const std::int64_t index : outliers) {
    spread.channels.insert(index / inner % shape[axis]);
    spread.rows.insert(index / inner / shape[axis] * inner + index % inner);
  }
  return spread;
}

ErrorPattern pattern_at(PatternKind kind, const std::set<std::int64_t>& places) {
  ErrorPattern pattern{.kind = kind, .places = {places.begin(), places.end()}, .count = std::ssize(places)};
  pattern.places.resize(std::min(places.size(), kPlacesListed));
  return pattern;
}

ErrorPattern pattern_of_outliers(const Shape& shape, const std::vector<std::int64_t>& outliers) {
  OutlierSpread spread = spread_along(shape.size() - 1, shape, outliers);
  if (shape.size() >= 4) {
    OutlierSpread as_image = spread_along(1, shape, outliers);
    if (as_image.narrowest() < spread.narrowest()) spread = std::move(as_image);
  }
  if (static_cast<double>(outliers.size()) < kMinOutliersTogether * static_cast<double>(spread.narrowest()))
    return pattern_at(PatternKind::kElements, {outliers.begin(), outliers.end()});
  if (spread.channels.size() <= spread.rows.size())
    return pattern_at(PatternKind::kChannels, spread.channels);
  ErrorPattern pattern = pattern_at(PatternKind::kRows, spread.rows);
  pattern.is_last_row = *spread.rows.begin() == spread.row_count - 1 && spread.row_count > 1;
  pattern.first_column = *spread.channels.begin();
  pattern.last_column = *spread.channels.rbegin();
  pattern.is_whole_rows = 2 * (pattern.last_column - pattern.first_column) > spread.channel_count;
  return pattern;
}

struct PatternSums {
  WorstElements worst;
  double golden_squares = 0;
  double error_squares = 0;
  double error_dot = 0;

  void merge(const PatternSums& other) {
    worst.merge(other.worst);
    golden_squares += other.golden_squares;
    error_squares += other.error_squares;
    error_dot += other.error_dot;
  }

  void add(std::int64_t first, std::span<const double> target, std::span<const double> golden) {
    double squares = 0;
    for (std::size_t i = 0; i < target.size(); ++i) {
      if (!std::isfinite(target[i] - golden[i])) continue;
      squares += golden[i] * golden[i];
      error_squares += (target[i] - golden[i]) * (target[i] - golden[i]);
      error_dot += (target[i] - golden[i]) * golden[i];
    }
    golden_squares += squares;
    const double usual = std::sqrt(squares / static_cast<double>(target.size()));
    std::vector<float> errors(target.size());
    for (std::size_t i = 0; i < target.size(); ++i) {
      if (target[i] == golden[i] || (std::isnan(target[i]) && std::isnan(golden[i]))) continue;
      errors[i] = static_cast<float>(
          std::fmin(std::fabs(target[i] - golden[i]) / (std::fabs(golden[i]) + usual), kLargestElementError));
    }
    worst.add(errors, [&](std::int64_t i) { return first + i; });
  }
};

std::vector<double> values_in(const RangeReader& reader, std::int64_t first, std::int64_t count) {
  std::vector<double> values(static_cast<std::size_t>(count));
  reader.read(first, values);
  return values;
}

double relative_distance(std::span<const double> target, std::span<const double> golden) {
  const PairSums sums = sum_pair(target.data(), golden.data(), target.size());
  return std::sqrt(sums.difference_squares / sums.golden.squares);
}

/// Two rows of weights that are this close are the same row in two types.
constexpr double kSameRowDistance = 0.02;

/// Returns the row of the target that is furthest from the golden's, if it is beyond `other_distance`, and
/// the golden's row that it equals to within `same_distance`.
std::optional<std::array<std::int64_t, 2>> find_moved_row(const RangeReader& target,
                                                          const RangeReader& golden, std::int64_t rows,
                                                          double same_distance, double other_distance) {
  const std::int64_t width = golden.count() / rows;
  const auto row_of = [&](const RangeReader& side, std::int64_t row) {
    return values_in(side, row * width, width);
  };
  std::int64_t worst_row = 0;
  double worst = 0;
  for (std::int64_t row = 0; row < rows && worst < 1; ++row) {
    const double distance = relative_distance(row_of(target, row), row_of(golden, row));
    if (distance > worst) std::tie(worst, worst_row) = std::pair(distance, row);
  }
  const std::vector<double> moved = row_of(target, worst_row);
  for (std::int64_t row = 0; row < rows && worst > other_distance; ++row) {
    if (relative_distance(moved, row_of(golden, row)) < same_distance) return {{worst_row, row}};
  }
  return std::nullopt;
}

bool is_transpose_of(const TensorView& target, const TensorView& golden) {
  constexpr std::int64_t kElementsTried = 1 << 16;
  if (golden.shape.size() != 2 || target.shape != Shape{golden.shape[1], golden.shape[0]}) return false;
  const std::int64_t count = std::min(golden.count(), kElementsTried);
  const RangeReader turned(transposed(with_plain_grid(golden), std::array<std::size_t, 2>{1, 0}));
  return relative_distance(values_in(RangeReader(target), 0, count), values_in(turned, 0, count)) <
         kSameRowDistance;
}

}  // namespace

void WorstElements::keep_worst(std::vector<Element>& elements) {
  const std::size_t kept = std::min(elements.size(), kElementsKept);
  std::ranges::partial_sort(elements, elements.begin() + static_cast<std::ptrdiff_t>(kept), {},
                            [](const Element& element) { return std::pair(-element.error, element.index); });
  elements.resize(kept);
}

void WorstElements::add(std::span<const float> errors,
                        const std::function<std::int64_t(std::int64_t)>& index_of) {
  const auto bounded = Eigen::ArrayXf::Map(errors.data(), std::ssize(errors)).min(kLargestElementError);
  count_ += static_cast<double>(errors.size());
  sum_ += bounded.sum();
  squares_ += bounded.square().sum();
  // Most errors have no outlier at all, and then nothing is sorted.
  const double least = std::max<double>(kOutlierFactor * sum_ / count_ / 1.5,
                                        worst_.size() < kElementsKept ? 0 : worst_.back().error);
  if (bounded.maxCoeff() <= least) return;
  std::vector<Element> candidates;
  for (std::int64_t i = 0; i < bounded.size(); ++i) {
    if (bounded[i] > least) candidates.push_back({bounded[i], i});
  }
  keep_worst(candidates);
  for (const Element& element : candidates) worst_.push_back({element.error, index_of(element.index)});
  keep_worst(worst_);
}

void WorstElements::merge(const WorstElements& other) {
  worst_.insert(worst_.end(), other.worst_.begin(), other.worst_.end());
  if (!other.worst_.empty()) keep_worst(worst_);
  count_ += other.count_;
  sum_ += other.sum_;
  squares_ += other.squares_;
}

/// Returns nothing unless the outliers hold most of the error, or are too many to tell.
std::vector<std::int64_t> WorstElements::outliers() const {
  constexpr double kRange = 64;
  std::vector<std::int64_t> indexes;
  double squares = 0;
  for (const Element& element : worst_) {
    if (element.error < std::max(kOutlierFactor * sum_ / count_, worst_.front().error / kRange)) break;
    indexes.push_back(element.index);
    squares += element.error * element.error;
  }
  if (indexes.size() < kElementsKept && 2 * squares < squares_) indexes.clear();
  return indexes;
}

ErrorPattern WorstElements::pattern(const Shape& shape, double distance, double gain_error) const {
  const std::vector<std::int64_t> found = outliers();
  if (!found.empty() && !shape.empty()) return pattern_of_outliers(shape, found);
  // Unrelated values have a factor near 0 too, but it explains nothing of them.
  const double gain = 1 + gain_error;
  const bool is_related = distance * distance - gain_error * gain_error < gain * gain + 1e-6;
  if (element_count(shape) > 1 && std::fabs(gain_error) > kGainShare * distance && is_related)
    return {.kind = PatternKind::kGain, .gain = gain};
  return {};
}

ErrorPattern find_pattern(const TensorView& target, const TensorView& golden, std::int64_t count,
                          Workers& workers) {
  constexpr std::int64_t kChunk = 1 << 20;
  if (traits(golden.type).is_complex()) return {};
  const RangeReader first(target);
  const RangeReader second(golden);
  const auto sums = sum_chunks<PatternSums>(
      static_cast<std::size_t>(ceil_div(count, kChunk)), workers, [&](PatternSums& part, std::size_t chunk) {
        const std::int64_t start = static_cast<std::int64_t>(chunk) * kChunk;
        const std::int64_t length = std::min(kChunk, count - start);
        part.add(start, values_in(first, start, length), values_in(second, start, length));
      });
  return sums.worst.pattern(golden.shape, std::sqrt(sums.error_squares / sums.golden_squares),
                            sums.error_dot / sums.golden_squares);
}

bool has_moved_row(const TensorView& target, const TensorView& golden, double distance) {
  constexpr double kCloser = 3;
  if (golden.shape.empty() || golden.count() == 0 || target.count() != golden.count()) return false;
  const RangeReader first(target, target.storage.size());
  const RangeReader second(golden, golden.storage.size());
  return find_moved_row(first, second, golden.count() / golden.shape.back(), distance / kCloser, distance / 2)
      .has_value();
}

ErrorPattern find_weight_pattern(const TensorView& target, const TensorView& golden, Workers& workers) {
  if (traits(golden.type).is_complex()) return {};
  if (is_transpose_of(target, golden)) return {.kind = PatternKind::kTransposed};
  if (golden.shape.size() >= 2) {
    const RangeReader first(target, target.storage.size());
    const RangeReader second(golden, golden.storage.size());
    if (const auto rows =
            find_moved_row(first, second, golden.shape.front(), kSameRowDistance, 10 * kSameRowDistance))
      return {.kind = PatternKind::kPermuted, .places = {rows->begin(), rows->end()}};
  }
  return find_pattern(target, golden, golden.count(), workers);
}

}  // namespace ascendtool::metrics
