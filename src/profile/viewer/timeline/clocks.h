#pragma once

#include <cstdint>
#include <vector>

#include "base/string_pool.h"
#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::viewer {

struct ClockEstimate {
  std::int64_t entry_id = 0;
  std::int64_t reference = 0;  ///< the entry id of the first rank that collectives connect it with
  std::int64_t lead_ns = 0;    ///< how far its clock is ahead of the reference's
  std::size_t collectives = 0;
};

/// A collective ends at nearly the same time on all its ranks, however late each one arrived. So the
/// differences between the end times are the differences between the clocks.
class ClockEstimator {
 public:
  /// Adds the collectives on the rank's `Group` lanes.
  void add_rank(const Listing& listing, const ListedRank& rank, const Timeline& timeline);
  /// `collective` is any text that is equal on all its ranks. Add all ends of one rank before the next rank.
  void add_end(std::int64_t entry_id, std::string_view collective, std::int64_t end_ns);

  /// Returns an estimate for each rank that shares a collective with another.
  std::vector<ClockEstimate> estimates() const;

 private:
  struct End {
    std::size_t other = 0;  ///< the rank in `by_collective_`, and the collective in `by_rank_`
    std::int64_t ns = 0;
  };
  using Times = std::vector<std::optional<std::int64_t>>;

  std::vector<std::size_t> connect(std::size_t first, Times& leads, Times& moments) const;

  StringPool keys_;
  std::vector<std::int64_t> entry_ids_;
  std::vector<std::vector<End>> by_rank_;
  std::vector<std::vector<End>> by_collective_;
};

}  // namespace ascendtool::profile::viewer
