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

/// Has each time's maximum over the stage's ranks.
struct StageStep {
  Ranks ranks;
  Step step;
};

struct CommunicationGroup {
  bool is_p2p = false;
  std::string hash;
  std::string id;    ///< empty without metadata
  std::string name;  ///< likewise
  Ranks observed;    ///< those that have data of it
  Ranks members;     ///< from the metadata, or else those observed
};

/// A rank, or a stage, that its peers wait for.
struct Delay {
  Ranks ranks;
  std::int64_t delay_ns = 0;
  double ratio = 1;        ///< of its work to its peers'
  bool is_compute = true;  ///< else the host starves the device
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
  std::string imported_from;         ///< empty if it was derived from entries
  std::vector<std::size_t> members;  ///< those, by their places in the profile
  /// For an imported one, the places of the entries that lie beside it.
  std::map<Rank, std::size_t> covered;
  Ranks ranks;
  std::vector<RankStep> rank_steps;
  std::vector<StageStep> stage_steps;
  std::vector<Ranks> stages;  ///< sorted
  std::vector<CommunicationGroup> groups;
  std::vector<RankCall> call_totals;
  std::vector<RankCall> imported_calls;
  std::vector<Link> links;  ///< with totals named kTotalName
  std::string distributed_args;

  std::vector<Delay> slow_ranks;  ///< by falling delay
  std::vector<Delay> slow_stages;
  std::vector<SlowLink> slow_links;

  bool is_imported() const { return !imported_from.empty(); }
  std::string_view origin() const { return is_imported() ? "imported" : "derived"; }
  bool has_steps() const { return !rank_steps.empty() || !stage_steps.empty(); }
  bool has_communication() const { return !call_totals.empty() || !imported_calls.empty() || !links.empty(); }
};

/// All that one import found.
struct Profile {
  std::vector<RankCapture> entries;          ///< by `is_listed_before`
  std::vector<Cluster> clusters;             ///< the imported ones first
  std::vector<std::string> cluster_outputs;  ///< those among the input, readable or not
  std::vector<Warning> warnings;             ///< with those of the entries
};

}  // namespace ascendtool::profile
