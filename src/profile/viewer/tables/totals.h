#pragma once

#include "profile/model/numbers.h"
#include "profile/sql/value.h"
#include "profile/store/lane_writer.h"

namespace ascendtool::profile::viewer {

inline void add_total(const SliceTotal& part, SliceTotal& all) {
  all = {all.count + part.count, add_clamped(all.total_ns, part.total_ns), std::min(all.min_ns, part.min_ns),
         std::max(all.max_ns, part.max_ns)};
}

inline double ratio_of(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

inline double average_ns(const SliceTotal& total) { return ratio_of(total.total_ns, total.count); }

}  // namespace ascendtool::profile::viewer
