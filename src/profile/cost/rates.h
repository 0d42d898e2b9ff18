#pragma once

#include <optional>
#include <span>
#include <string>

#include "profile/cost/kernel_group.h"
#include "profile/model/capture.h"

namespace ascendtool::profile {

/// Holds what the good kernels of one run reach, in GFLOPS and GB/s. Savings are estimated from these and
/// never from a chip's peaks. A rate that no kernel shows is 0.
struct RunRates {
  double bandwidth = 0;
  double half_products = 0;  ///< of 16-bit floats
  double single_products = 0;
  double byte_products = 0;
  double convolutions = 0;
  double attention = 0;

  /// Returns the FLOP rate that this kernel may be expected to reach.
  double flop_rate_for(const KernelCost& cost) const;
  /// Returns the time of one call at these rates, or 0 if it is unknown.
  double expected_ns(const KernelCost& cost) const;
};

RunRates rates_of(std::span<const KernelGroup> groups);

/// Holds what the chip can do at best. A figure that is unknown is 0.
struct Peak {
  double tflops = 0;  ///< for 16-bit floats
  double gb_per_s = 0;
  std::string basis;  ///< where the FLOPS come from, in words
  std::int64_t cube_cores = 0;
  std::int64_t vector_cores = 0;
  std::int64_t mhz = 0;

  /// Returns the share of the peak FLOPS that the kernels reach, or 0 if that is unknown.
  double share_of(const KernelGroup& group) const {
    return tflops > 0 ? group.flop_rate() / 1e3 / tflops / group.cost.peak_factor() : 0;
  }
};

/// What `chip` lacks is inferred from the kernels' cycles and blocks.
Peak peak_of(const std::optional<Chip>& chip, std::span<const KernelGroup> groups);

}  // namespace ascendtool::profile
