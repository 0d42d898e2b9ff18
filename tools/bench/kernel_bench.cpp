// The metric kernel on one thread, over tensors in memory, beside the float64 reference that it is tested
// against. Items are pairs of elements.

#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <random>
#include <string>
#include <vector>

#include "accuracy/metrics/measure.h"
#include "accuracy/metrics/reference.h"
#include "tensor/layouts.h"
#include "tensor/range_reader.h"
#include "tensor/tile_kernels.h"

namespace ascendtool {
namespace {

constexpr std::int64_t kBatch = 4;
constexpr std::int64_t kChannels = 256;
constexpr std::int64_t kSide = 64;
constexpr std::int64_t kBlock = 16;

template <class T>
Storage storage_of(const std::vector<T>& values) {
  return Storage(std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
}

Shape logical_shape() { return {kBatch, kChannels, kSide, kSide}; }

Shape stored_shape(Format format) {
  switch (format) {
    case Format::kNC1HWC0: return {kBatch, kChannels / kBlock, kSide, kSide, kBlock};
    case Format::kFractalNZ: return {kBatch, kChannels, kSide / kBlock, kSide / kBlock, kBlock, kBlock};
    default: return logical_shape();
  }
}

TensorView device_tensor(Format format) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<Eigen::half> values(element_count(logical_shape()));
  for (Eigen::half& value : values) value = Eigen::half(normal(random));
  const StoredTensor stored{
      .view = dense_view(ElementType::kFloat16, storage_of(values), stored_shape(format)), .format = format};
  return restore(stored, std::vector<Shape>{logical_shape()}, Format::kNCHW).value().view;
}

std::vector<double> values_of(const TensorView& view) {
  std::vector<double> values(view.count());
  RangeReader(view).read(0, values);
  return values;
}

/// As far from the target as the rounding of float16 would put it.
template <class T>
TensorView golden_of(const TensorView& target, ElementType type) {
  std::mt19937 random(2);
  std::normal_distribution<double> factor(1, 1e-3);
  std::vector<T> values;
  for (const double value : values_of(target)) values.push_back(static_cast<T>(value * factor(random)));
  return dense_view(type, storage_of(values), target.shape);
}

void time_kernel(benchmark::State& state, const TensorView& target, const TensorView& golden,
                 const metrics::MeasureOptions& options) {
  Workers workers(1);
  while (state.KeepRunning()) {
    metrics::Measurement measurement = metrics::measure(target, golden, options, workers);
    benchmark::DoNotOptimize(measurement);
  }
  state.SetItemsProcessed(state.iterations() * target.count());
  state.SetLabel(std::string(simd_target_name()));
}

void float_lanes(benchmark::State& state, Format format, bool kullback_leibler) {
  const TensorView target = device_tensor(format);
  time_kernel(state, target, golden_of<float>(target, ElementType::kFloat32), {kullback_leibler});
}

void double_lanes(benchmark::State& state) {
  const TensorView target = device_tensor(Format::kNCHW);
  time_kernel(state, target, golden_of<double>(target, ElementType::kFloat64), {});
}

/// It is handed decoded arrays, so its time holds no conversion.
void reference(benchmark::State& state) {
  const TensorView view = device_tensor(Format::kNCHW);
  const std::vector<double> target = values_of(view);
  const std::vector<double> golden = values_of(golden_of<float>(view, ElementType::kFloat32));
  const double saturation = traits(view.type).saturation;
  while (state.KeepRunning()) {
    metrics::Measurement measurement = metrics::reference_measure(target, golden, saturation);
    benchmark::DoNotOptimize(measurement);
  }
  state.SetItemsProcessed(state.iterations() * view.count());
}

BENCHMARK_CAPTURE(float_lanes, NCHW, Format::kNCHW, true);
BENCHMARK_CAPTURE(float_lanes, NCHW_without_divergence, Format::kNCHW, false);
BENCHMARK_CAPTURE(float_lanes, NC1HWC0, Format::kNC1HWC0, true);
BENCHMARK_CAPTURE(float_lanes, FRACTAL_NZ, Format::kFractalNZ, true);
BENCHMARK(double_lanes);
BENCHMARK(reference);

}  // namespace
}  // namespace ascendtool

BENCHMARK_MAIN();
