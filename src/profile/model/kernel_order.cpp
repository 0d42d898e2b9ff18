#include "profile/model/kernel_order.h"

#include "base/stable_sort.h"

namespace ascendtool::profile {

KernelOrder KernelOrderBuilder::finish() && {
  sort_stably(calls_, {}, &TimedCall::first);
  KernelOrder order{.types = std::move(types_)};
  order.calls.reserve(calls_.size());
  for (const auto& [start_ns, type] : calls_) order.calls.push_back(type);
  return order;
}

}  // namespace ascendtool::profile
