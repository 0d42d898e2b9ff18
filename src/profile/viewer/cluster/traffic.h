#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "profile/model/numbers.h"
#include "profile/viewer/listing.h"

namespace ascendtool::profile::view {

struct Transfer {
  std::int64_t bytes = 0;
  std::int64_t dur_ns = 0;

  void add(const Transfer& other) {
    *this = {add_clamped(bytes, other.bytes), add_clamped(dur_ns, other.dur_ns)};
  }
  double gb_per_s() const { return rounded_ratio(static_cast<double>(bytes), static_cast<double>(dur_ns)); }
};

/// One rank's part in a call.
struct CallPart {
  Rank rank = 0;
  std::optional<std::int64_t> start_ns;
  std::int64_t elapsed_ns = 0;
  std::int64_t transit_ns = 0;
  std::int64_t wait_ns = 0;
  std::int64_t sync_ns = 0;
  std::int64_t idle_ns = 0;
  Transfer sdma;
  Transfer rdma;
};

struct GroupCall {
  std::string step;
  std::string name;
  bool is_p2p = false;
  std::vector<CallPart> parts;  ///< by rank
  std::int64_t longest_ns = 0;

  const CallPart* part_of(Rank rank) const;
};

/// Texts are by their numbers in the Traffic.
struct GroupLink {
  StringPool::Id step = 0;
  StringPool::Id name = 0;
  StringPool::Id transport = 0;
  Rank source = 0;
  Rank target = 0;
  Transfer transfer;
  double gb_per_s = 0;
  bool is_sample = false;  ///< it repeats traffic that another link has
};

struct TrafficGroup {
  std::string hash;
  std::string id;
  std::string name;
  Ranks ranks;
  bool is_p2p = false;           ///< it has such calls
  std::vector<GroupCall> calls;  ///< in the order in which the first rank made them
  std::vector<GroupLink> links;
};

/// Without a group all groups, and without a step all steps.
struct TrafficChoice {
  std::optional<std::string> group;
  std::optional<std::string> step;

  bool has(const GroupCall& call) const { return !step || call.step == step; }
};

/// All calls and links of a cluster, by group. The catalogue has them by rank, and for thousands of ranks
/// every question would read all of it.
class Traffic {
 public:
  Traffic(const std::string& store_path, const ListedCluster& cluster);

  /// By their ranks.
  const std::vector<TrafficGroup>& groups() const { return groups_; }
  /// Throws NoSuchThing.
  std::span<const TrafficGroup> groups(const TrafficChoice& choice) const;
  const std::vector<std::string>& steps() const { return steps_; }
  const StringPool& texts() const { return texts_; }

 private:
  std::vector<TrafficGroup> groups_;
  std::vector<std::string> steps_;
  StringPool texts_;
};

}  // namespace ascendtool::profile::view
