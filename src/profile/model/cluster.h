#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/model/capture.h"

namespace ascendtool::profile {

struct ParallelIndex {
  std::int64_t data = 0;
  std::int64_t pipeline = 0;
  std::int64_t tensor = 0;
};

struct RankStep {
  Rank rank = 0;
  Step step;
  std::optional<ParallelIndex> index;
};

/// Each time is the maximum over the stage's ranks.
struct StageStep {
  Ranks ranks;
  Step step;
};

struct CommunicationGroup {
  bool is_p2p = false;
  std::string hash;
  std::string id;    ///< empty without metadata
  std::string name;  ///< empty without metadata
  Ranks observed;    ///< the ranks that have data for this group
  Ranks members;     ///< the ranks in the metadata, or else the observed ranks
};

/// Describes a rank or a stage that its peers wait for.
struct Delay {
  Ranks ranks;
  std::int64_t delay_ns = 0;
  double ratio = 1;        ///< its work divided by the work of its peers
  bool is_compute = true;  ///< false if the host leaves the device idle
  StepNames steps;
  std::size_t judged_steps = 0;

  std::string_view cause() const { return is_compute ? "compute" : "host"; }
};

struct SlowLink {
  Rank source = 0;
  Rank target = 0;
  std::string transport;
  double gb_per_s = 0;
  double typical_gb_per_s = 0;
  StepNames steps;
  std::size_t judged_steps = 0;

  double share_of_typical() const { return typical_gb_per_s > 0 ? gb_per_s / typical_gb_per_s : 1; }
};

struct Cluster {
  std::string imported_from;  ///< empty if it was derived from captures
  bool is_stale = false;      ///< whether it was imported, and does not describe the newest run beside it
  std::vector<std::size_t> members;  ///< the indices of those captures in the profile
  /// For an imported cluster, this gives the index of each rank's capture that lies beside it.
  std::map<Rank, std::size_t> capture_of_rank;
  Ranks ranks;
  std::vector<RankStep> rank_steps;
  std::vector<StageStep> stage_steps;
  std::vector<Ranks> stages;  ///< sorted
  std::vector<CommunicationGroup> groups;
  std::vector<RankCall> call_totals;
  std::vector<RankCall> imported_calls;
  std::vector<Link> links;  ///< includes the totals, which are named kTotalName
  std::string distributed_args;

  std::vector<Delay> slow_ranks;  ///< longest delay first
  std::vector<Delay> slow_stages;
  std::vector<SlowLink> slow_links;

  bool is_imported() const { return !imported_from.empty(); }
  std::string_view origin() const { return is_imported() ? "imported" : "derived"; }
  bool has_steps() const { return !rank_steps.empty() || !stage_steps.empty(); }
  bool has_communication() const { return !call_totals.empty() || !imported_calls.empty() || !links.empty(); }
};

/// Holds everything that one import found.
struct Profile {
  std::vector<RankCapture> captures;         ///< sorted by `is_listed_before`
  std::vector<Cluster> clusters;             ///< imported, then derived, then imported but stale
  std::vector<std::string> cluster_outputs;  ///< msprof-analyze's outputs in the input, readable or not
  std::vector<Warning> warnings;             ///< includes the warnings of the captures
};

}  // namespace ascendtool::profile
