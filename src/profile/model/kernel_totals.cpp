#include "profile/model/kernel_totals.h"

#include "base/stable_sort.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {

void KernelTotals::add(std::string_view type, std::int64_t count, std::int64_t total_ns) {
  auto total = by_type_.find(type);
  if (total == by_type_.end()) total = by_type_.emplace(type, KernelTotal{std::string(type)}).first;
  total->second.count = add_clamped(total->second.count, count);
  total->second.total_ns = add_clamped(total->second.total_ns, total_ns);
}

std::vector<KernelTotal> KernelTotals::sorted() const {
  std::vector<KernelTotal> totals;
  totals.reserve(by_type_.size());
  for (const auto& [type, total] : by_type_) totals.push_back(total);
  sort_stably(totals, std::greater(), &KernelTotal::total_ns);
  return totals;
}

}  // namespace ascendtool::profile
