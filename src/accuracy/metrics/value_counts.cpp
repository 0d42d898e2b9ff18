#include "accuracy/metrics/value_counts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tensor/range_reader.h"
#include "tensor/tile_kernels.h"

namespace ascendtool::metrics {
namespace {

constexpr std::int64_t kCountingChunkValues = 1 << 18;
constexpr std::size_t kCountingBlockValues = 4096;

bool is_floating_point(ElementType type) { return type <= ElementType::kHiFloat8; }

/// This loop has no branches, so that the compiler vectorises it.
template <class Real>
void count_block(std::span<const Real> values, Real saturation, AbnormalCounts& counts) {
  int nan = 0;
  int infinite = 0;
  int saturated = 0;
  for (const Real value : values) {
    nan += std::isnan(value) ? 1 : 0;
    infinite += std::fabs(value) == std::numeric_limits<Real>::infinity() ? 1 : 0;
    saturated += std::fabs(value) == saturation ? 1 : 0;
  }
  counts.nan += nan;
  counts.infinite += infinite;
  counts.saturated += saturated;
}

template <class Real>
AbnormalCounts count_values(ElementType type, const std::byte* raw, std::size_t count) {
  const auto saturation = static_cast<Real>(type == ElementType::kFloat16 ? traits(type).saturation : -1);
  AbnormalCounts counts;
  std::array<Real, kCountingBlockValues> block;
  for (std::size_t at = 0; at < count; at += kCountingBlockValues) {
    const std::size_t size = std::min(kCountingBlockValues, count - at);
    decode(type, raw + at * traits(type).bytes(), size, block.data());
    count_block<Real>({block.data(), size}, saturation, counts);
  }
  return counts;
}

AbnormalCounts count_chunk(const RangeReader& reader, std::int64_t first) {
  const ElementTraits& type = traits(reader.value_type());
  const std::int64_t count = std::min(kCountingChunkValues, reader.count() - first);
  const auto size = static_cast<std::size_t>(count);
  thread_local std::vector<std::byte> raw;
  raw.resize(std::max(raw.size(), size * type.bytes()));
  reader.read_raw(first, count, raw.data());
  return type.exact_in_float ? count_values<float>(type.type, raw.data(), size)
                             : count_values<double>(type.type, raw.data(), size);
}

}  // namespace

AbnormalCounts count_abnormal(const TensorView& view, Workers& workers) {
  if (!is_floating_point(traits(view.type).read_as)) return {};
  const RangeReader reader(view);
  const auto chunks = workers.map(
      static_cast<std::size_t>(ceil_div(reader.count(), kCountingChunkValues)), [&](std::size_t chunk) {
        return count_chunk(reader, static_cast<std::int64_t>(chunk) * kCountingChunkValues);
      });
  AbnormalCounts counts;
  for (const AbnormalCounts& chunk : chunks) {
    counts.nan += chunk.nan;
    counts.infinite += chunk.infinite;
    counts.saturated += chunk.saturated;
  }
  return counts;
}

}  // namespace ascendtool::metrics
