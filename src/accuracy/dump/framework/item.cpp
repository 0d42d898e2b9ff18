#include "accuracy/dump/framework/item.h"

#include <cmath>

#include "base/text/text.h"

namespace ascendtool::dump {

std::string plain_dtype_of(std::string_view dtype) {
  for (const std::string_view prefix : {"torch.", "mindspore.", "mindtorch."}) {
    if (dtype.starts_with(prefix)) dtype.remove_prefix(prefix.size());
  }
  return lower_case(dtype);
}

std::string_view statistic_name(Statistic statistic) {
  constexpr std::array<std::string_view, kAllStatistics.size()> kNames{"Max", "Min", "Mean", "Norm"};
  return kNames[static_cast<std::size_t>(statistic)];
}

bool Item::is_non_finite(Statistic statistic) const { return !std::isfinite((*this)[statistic].value_or(0)); }

}  // namespace ascendtool::dump
