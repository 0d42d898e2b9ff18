#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ascendtool::profile {

/// Describes one input or output of a kernel. A scalar, and a tensor that is absent, have no sizes.
struct KernelTensor {
  std::vector<std::int64_t> sizes;
  int element_bytes = 0;  ///< 0 if the type is unknown
  bool is_float = false;
  std::string_view format;

  /// Returns 0 without sizes.
  double elements() const;
  double bytes() const { return elements() * element_bytes; }
};

/// Reads the cells of a kernel table, such as "8,64;64", "FLOAT;FLOAT" and "ND;ND". The result points into
/// `formats`.
std::vector<KernelTensor> parse_tensors(std::string_view shapes, std::string_view types = "",
                                        std::string_view formats = "");

}  // namespace ascendtool::profile
