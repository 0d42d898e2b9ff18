#pragma once

#include <string>

namespace ascendtool::test {

inline constexpr std::string_view kGpuBaseNs = "1700000000000000000";

/// Describes a trace as PyTorch writes it for one of four GPUs. In each of the steps 5 and 6, which take
/// 1,000 us, the host copies a batch, and runs a linear layer forward and backward and then an all-reduce.
struct GpuTrace {
  int rank = 0;
  int matmul_us = 200;  ///< The all-reduce is shorter by as much as this is longer.
  bool has_flows = true;
  bool has_base_time_last = false;

  std::string json() const;
};

std::string gzip_bytes(const std::string& text);

}  // namespace ascendtool::test
