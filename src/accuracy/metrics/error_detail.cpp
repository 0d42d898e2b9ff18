#include "accuracy/metrics/error_detail.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "accuracy/metrics/measurement.h"
#include "base/non_finite.h"

namespace ascendtool::metrics {
namespace {

constexpr std::size_t kWorstElements = 20;
constexpr std::int64_t kMaxChannelRuns = 1024;
constexpr std::int64_t kMinPartValues = 1 << 20;
constexpr std::int64_t kMaxParts = 256;

// The bins are the biased exponents of doubles. The first counts zeros, and the last counts non-finite
// values.
constexpr std::size_t kExponents = 2048;
constexpr int kExponentBias = 1023;
constexpr int kMantissaBits = 52;

struct ChannelGrid {
  std::int64_t count = 1;
  std::int64_t inner = 1;  ///< the number of values from one channel to the next
  std::int64_t width = 1;
};

struct Squares {
  double difference = 0;
  double golden = 0;

  void merge(const Squares& other) {
    difference += other.difference;
    golden += other.golden;
  }
  double distance() const {
    if (difference == 0) return 0;
    return std::sqrt(golden) <= kEpsilon || std::isinf(difference) ? kInfinity
                                                                   : std::sqrt(difference / golden);
  }
};

struct DetailSums {
  std::vector<std::int64_t> exponents = std::vector<std::int64_t>(kExponents);
  std::vector<Squares> runs;
  TopElements worst;

  void add(const ChannelGrid& grid, std::int64_t first, std::span<const double> target,
           std::span<const double> golden) {
    std::int64_t channel = first / grid.inner % grid.count;
    std::int64_t left_in_channel = grid.inner - first % grid.inner;
    for (std::size_t at = 0; at < target.size(); left_in_channel = grid.inner) {
      const std::size_t size = std::min(static_cast<std::size_t>(left_in_channel), target.size() - at);
      const Squares squares =
          add_run(first + static_cast<std::int64_t>(at), target.subspan(at, size), golden.subspan(at, size));
      runs[static_cast<std::size_t>(grid.width == 1 ? channel : channel / grid.width)].merge(squares);
      if (++channel == grid.count) channel = 0;
      at += size;
    }
  }

  void merge(const DetailSums& other) {
    for (std::size_t i = 0; i < kExponents; ++i) exponents[i] += other.exponents[i];
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i].merge(other.runs[i]);
    worst.merge(other.worst);
  }

 private:
  Squares add_run(std::int64_t first, std::span<const double> target, std::span<const double> golden) {
    Squares squares;
    for (std::size_t i = 0; i < target.size(); ++i) {
      double error = std::fabs(target[i] - golden[i]);
      if (error < kInfinity) [[likely]] {
        squares.golden += golden[i] * golden[i];
      } else {
        const bool agree = target[i] == golden[i] || (std::isnan(target[i]) && std::isnan(golden[i]));
        error = agree ? 0 : kInfinity;
      }
      squares.difference += error * error;
      ++exponents[std::bit_cast<std::uint64_t>(error) >> kMantissaBits];
      worst.offer(error, {first + static_cast<std::int64_t>(i), target[i], golden[i]});
    }
    return squares;
  }
};

ChannelGrid grid_of(const Shape& shape, std::size_t axis) {
  if (axis >= shape.size()) return {.inner = element_count(shape)};
  return {shape[axis], row_major_strides(shape)[axis], ceil_div(shape[axis], kMaxChannelRuns)};
}

ErrorHistogram histogram_of(const std::vector<std::int64_t>& exponents) {
  auto first = exponents.begin() + 1;
  auto end = exponents.end() - 1;
  while (first != end && *first == 0) ++first;
  while (first != end && end[-1] == 0) --end;
  const int first_exponent = first == end ? 0 : static_cast<int>(first - exponents.begin()) - kExponentBias;
  return {exponents.front(), exponents.back(), first_exponent, {first, end}};
}

DetailSums sum_errors(const ElementReader& reader, std::int64_t count, const ChannelGrid& grid,
                      Workers& workers) {
  const DetailSums empty{
      .runs = std::vector<Squares>(static_cast<std::size_t>(ceil_div(grid.count, grid.width))),
      // An exact element must not be listed among the worst.
      .worst = TopElements(kWorstElements, std::numeric_limits<double>::min())};
  const std::int64_t part_size = std::max(kMinPartValues, ceil_div(count, kMaxParts));
  const auto parts = workers.map(static_cast<std::size_t>(ceil_div(count, part_size)), [&](std::size_t part) {
    DetailSums sums = empty;
    const std::int64_t start = static_cast<std::int64_t>(part) * part_size;
    reader.visit(
        start, std::min(part_size, count - start),
        [&](std::int64_t first, auto target, auto golden) { sums.add(grid, first, target, golden); });
    return sums;
  });
  DetailSums whole = empty;
  for (const DetailSums& part : parts) whole.merge(part);
  return whole;
}

}  // namespace

ErrorDetail detail_errors(const TensorView& target, const TensorView& golden, std::size_t channel_axis,
                          std::int64_t max_elements, Workers& workers) {
  const ElementReader reader(target, golden);
  const std::int64_t count = std::min(golden.count(), max_elements) * (reader.count() / golden.count());
  const Shape shape = as_real(golden).shape;
  const ChannelGrid grid = grid_of(shape, channel_axis);
  const DetailSums sums = sum_errors(reader, count, grid, workers);
  ErrorDetail detail{shape, histogram_of(sums.exponents), std::nullopt, sums.worst.elements()};
  if (channel_axis < shape.size()) {
    detail.channels = ChannelErrors{channel_axis, grid.width};
    // Channels that -max excludes are left out, so that they do not appear to have an error of zero.
    const std::int64_t runs_seen = ceil_div(std::min(ceil_div(count, grid.inner), grid.count), grid.width);
    for (const Squares& run : std::span(sums.runs).first(static_cast<std::size_t>(runs_seen))) {
      detail.channels->errors.push_back(run.distance());
    }
  }
  return detail;
}

}  // namespace ascendtool::metrics
