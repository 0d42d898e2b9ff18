#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/string_pool.h"

namespace ascendtool::profile {

/// Lists the types of a capture's kernels in the order in which the kernels started.
struct KernelOrder {
  StringPool types;
  std::vector<StringPool::Id> calls;
};

class KernelOrderBuilder {
 public:
  /// Kernels without a start stay in the order in which they are added.
  void add(std::string_view type, std::optional<std::int64_t> start_ns) {
    calls_.emplace_back(start_ns.value_or(0), types_.add(type));
  }
  KernelOrder finish() &&;

 private:
  using TimedCall = std::pair<std::int64_t, StringPool::Id>;

  StringPool types_;
  std::vector<TimedCall> calls_;
};

}  // namespace ascendtool::profile
