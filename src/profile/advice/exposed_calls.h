#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/advice/profiled_run.h"
#include "profile/scan/rank_scan.h"

namespace ascendtool::profile {

/// Holds a group's exposed communication in one step, with what the rules say about it.
struct ExposedGroup : GroupTime {
  bool is_p2p = false;
  double calls = 0;
  double bytes = 0;
  double hidden_ns = 0;                      ///< the time of its calls behind kernels
  std::map<std::string, double> ns_by_kind;  ///< such as "allReduce"
  std::map<Rank, double> wait_by_late_rank;
  std::size_t members = 0;
  std::size_t missing_members = 0;  ///< those that the profile lacks
  std::optional<Interval> longest_transfer;
  std::optional<Interval> longest_wait;
  std::vector<std::string> hashes;
  /// These are the calls that look like an RDMA retransmission, and their time.
  int retransmissions = 0;
  double retransmission_ns = 0;
};

/// Splits the subject's exposed communication by group, and into waiting and transfer. The last rank to reach
/// a call does not wait, so the shortest duration among the ranks is the transfer. That needs no common
/// clock.
std::vector<ExposedGroup> split_exposed_calls(sql::Database& catalogue, const ProfiledRun& run,
                                              const RankCapture& capture, const RankScan& scan);

}  // namespace ascendtool::profile
