#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "profile/model/numbers.h"
#include "profile/viewer/store_access/listing.h"

namespace ascendtool::profile::viewer {

struct Transfer {
  std::int64_t bytes = 0;
  std::int64_t dur_ns = 0;

  void add(const Transfer& other) {
    *this = {add_clamped(bytes, other.bytes), add_clamped(dur_ns, other.dur_ns)};
  }
  double gb_per_s() const { return rounded_ratio(static_cast<double>(bytes), static_cast<double>(dur_ns)); }
};

/// Holds the times of one rank in a call.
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
  std::vector<CallPart> parts;  ///< sorted by rank
  std::int64_t longest_ns = 0;

  const CallPart* part_of(Rank rank) const;
};

/// The ids refer to `Traffic::texts()`.
struct GroupLink {
  StringPool::Id step = 0;
  StringPool::Id name = 0;
  StringPool::Id transport = 0;
  Rank source = 0;
  Rank target = 0;
  Transfer transfer;
  double gb_per_s = 0;
  bool is_sample = false;  ///< true if another link already counts this traffic
};

struct TrafficGroup {
  std::string hash;
  std::string id;
  std::string name;
  Ranks ranks;
  bool is_p2p = false;           ///< true if any of its calls is point-to-point
  std::vector<GroupCall> calls;  ///< in the order in which the first rank made them
  std::vector<GroupLink> links;
};

/// An empty group means all groups, and an empty step means all steps.
struct TrafficChoice {
  std::optional<std::string> group;
  std::optional<std::string> step;

  bool has(const GroupCall& call) const { return !step || call.step == step; }
};

/// Holds all calls and links of a cluster, by group. The catalogue stores them by rank, so without this index
/// each request would have to read all of them.
class Traffic {
 public:
  Traffic(const std::string& store_path, const ListedCluster& cluster);

  /// Returns the groups sorted by their ranks.
  const std::vector<TrafficGroup>& groups() const { return groups_; }
  /// Throws NotFound for an unknown group.
  std::span<const TrafficGroup> groups(const TrafficChoice& choice) const;
  const std::vector<std::string>& steps() const { return steps_; }
  const StringPool& texts() const { return texts_; }

 private:
  std::vector<TrafficGroup> groups_;
  std::vector<std::string> steps_;
  StringPool texts_;
};

}  // namespace ascendtool::profile::viewer
