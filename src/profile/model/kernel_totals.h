#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::profile {

struct KernelTotal {
  std::string type;
  std::int64_t count = 0;
  std::int64_t total_ns = 0;
};

/// Sums kernels by their types.
class KernelTotals {
 public:
  void add(std::string_view type, std::int64_t count, std::int64_t total_ns);
  /// Returns the longest first, and equal ones in the order of their types.
  std::vector<KernelTotal> sorted() const;

 private:
  std::map<std::string, KernelTotal, std::less<>> by_type_;
};

/// The kernel tables list communication calls among the kernels, with these cores.
inline bool is_communication_core(std::string_view core) { return core == "HCCL" || core == "COMMUNICATION"; }

}  // namespace ascendtool::profile
