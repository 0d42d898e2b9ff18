#include "profile/cost/rates.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

/// Good attention and convolution kernels reach only a part of the rate of good products.
constexpr double kLeastShareOfProducts = 1.0 / 3;

struct RateSample {
  double rate = 0;
  double weight = 0;
};

/// Returns the rate that the best quarter of the work reaches. The very best may have been served by a cache.
double good_rate(std::vector<RateSample> samples) {
  constexpr double kGoodShare = 0.25;
  std::ranges::sort(samples, std::greater(), &RateSample::rate);
  double left = 0;
  for (const RateSample& sample : samples) left += kGoodShare * sample.weight;
  for (const RateSample& sample : samples) {
    left -= sample.weight;
    if (left <= 0) return sample.rate;
  }
  return 0;
}

double good_flop_rate(std::span<const KernelGroup> groups,
                      const std::function<bool(const KernelCost&)>& counts) {
  std::vector<RateSample> samples;
  for (const KernelGroup& group : groups) {
    if (group.flop_rate() > 0 && counts(group.cost))
      samples.push_back({group.flop_rate(), group.cost.flops * static_cast<double>(group.calls)});
  }
  return good_rate(std::move(samples));
}

/// A product with few rows streams its weights as an elementwise kernel would, and may be all that a run has.
double good_bandwidth(std::span<const KernelGroup> groups) {
  std::vector<RateSample> streaming;
  std::vector<RateSample> products;
  for (const KernelGroup& group : groups) {
    const Operation operation = group.cost.operation;
    if (group.byte_rate() == 0) continue;
    if (is_elementwise(operation) || operation == Operation::kCast)
      streaming.push_back({group.byte_rate(), group.total_ns});
    if (operation == Operation::kProduct) products.push_back({group.byte_rate(), group.total_ns});
  }
  return std::max(good_rate(std::move(streaming)), good_rate(std::move(products)));
}

struct KnownGpu {
  std::string_view name_part;
  double tflops;
  double gb_per_s;
};

/// These are the makers' figures for dense 16-bit products. The first row that fits the name decides.
constexpr auto kGpus = std::to_array<KnownGpu>({
    {"H100 PCIe", 756, 2000},
    {"H100 NVL", 835, 3900},
    {"H100", 989, 3350},
    {"H200", 989, 4800},
    {"A100-SXM4-80GB", 312, 2039},
    {"A100 80GB", 312, 1935},
    {"A100", 312, 1555},
    {"V100", 125, 900},
});

struct KnownNpu {
  std::int64_t mhz;
  std::int64_t cube_cores;
  double gb_per_s;
};

/// These are the Ascend 910B4, 910B3, 910B2 and 910B1. Each has two Vector cores for each Cube core.
constexpr auto kNpus =
    std::to_array<KnownNpu>({{1650, 20, 800}, {1800, 20, 1600}, {1800, 24, 1600}, {1850, 24, 1600}});

Peak peak_of_gpu(const std::string& name) {
  const auto* const gpu =
      std::ranges::find_if(kGpus, [&](const KnownGpu& one) { return contains(name, one.name_part); });
  return gpu == kGpus.end() ? Peak() : Peak{gpu->tflops, gpu->gb_per_s, name};
}

/// Returns the known chip with the kernels' clock, and with the fewest cores that their blocks allow.
const KnownNpu* infer_npu(std::span<const KernelGroup> groups) {
  constexpr double kClockError = 10;
  const KnownNpu* best = nullptr;
  for (const KernelGroup& group : groups) {
    const std::int64_t blocks = group.form.blocks;
    const std::int64_t cores =
        group.form.core.ends_with("VECTOR_CORE") || group.form.core == "MIX_AIV" ? (blocks + 1) / 2 : blocks;
    const auto* const npu = std::ranges::find_if(kNpus, [&](const KnownNpu& one) {
      return std::fabs(group.pipes.mhz() - static_cast<double>(one.mhz)) < kClockError &&
             cores <= one.cube_cores;
    });
    if (npu != kNpus.end() && (best == nullptr || npu > best)) best = npu;
  }
  return best;
}

}  // namespace

double RunRates::flop_rate_for(const KernelCost& cost) const {
  // A float32 kernel could run in 16 bits, as the run's other products do.
  const double products = cost.element_bytes == 1 ? byte_products : std::max(half_products, single_products);
  if (is_product(cost.operation)) return products;
  return std::max(cost.operation == Operation::kAttention ? attention : convolutions,
                  kLeastShareOfProducts * products);
}

double RunRates::expected_ns(const KernelCost& cost) const {
  const double rate = flop_rate_for(cost);
  if (cost.flops == 0 || rate == 0) return 0;
  return std::max(cost.flops / rate, bandwidth > 0 ? cost.bytes / bandwidth : 0);
}

RunRates rates_of(std::span<const KernelGroup> groups) {
  // The shapes of a grouped product may be padded, which makes its rate look better than it is.
  const auto of_products = [&](int element_bytes) {
    return good_flop_rate(groups, [&](const KernelCost& cost) {
      return is_product(cost.operation) && cost.operation != Operation::kGroupedProduct &&
             cost.element_bytes == element_bytes;
    });
  };
  const auto of_operation = [&](Operation operation) {
    return good_flop_rate(groups, [&](const KernelCost& cost) { return cost.operation == operation; });
  };
  return {.bandwidth = good_bandwidth(groups),
          .half_products = of_products(2),
          .single_products = of_products(4),
          .byte_products = of_products(1),
          .convolutions = of_operation(Operation::kConvolution),
          .attention = of_operation(Operation::kAttention)};
}

Peak peak_of(const std::optional<Chip>& chip, std::span<const KernelGroup> groups) {
  constexpr double kFlopsPerCycle = 2 * 16 * 16 * 16;
  if (chip && !chip->name.empty()) return peak_of_gpu(chip->name);
  const bool is_recorded = chip && chip->cube_cores > 0 && chip->rated_mhz > 0;
  const KnownNpu* const inferred = is_recorded ? nullptr : infer_npu(groups);
  if (!is_recorded && inferred == nullptr) return {};
  Peak peak{.cube_cores = is_recorded ? chip->cube_cores : inferred->cube_cores,
            .vector_cores = is_recorded ? chip->vector_cores : 2 * inferred->cube_cores,
            .mhz = is_recorded ? chip->rated_mhz : inferred->mhz};
  peak.tflops = static_cast<double>(peak.cube_cores * peak.mhz) * kFlopsPerCycle / 1e6;
  peak.basis = fmt::format("{} Cube cores at {} MHz{}", peak.cube_cores, peak.mhz,
                           is_recorded ? "" : ", inferred from the kernels");
  if (const auto* const npu = std::ranges::find(kNpus, peak.mhz, &KnownNpu::mhz); npu != kNpus.end())
    peak.gb_per_s = npu->gb_per_s;
  return peak;
}

}  // namespace ascendtool::profile
