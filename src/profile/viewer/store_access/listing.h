#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "profile/store/store.h"

// This is the viewer's list of what a store holds. Timestamps count from 1970, as in the store.

namespace ascendtool::profile::viewer {

/// The caller named a rank, lane or cluster that the store does not have.
class NotFound : public Error {
 public:
  using Error::Error;
};

/// Describes one capture of a rank.
struct ListedRank {
  std::int64_t id = 0;  ///< its `entry` in the store and its `card` in the API; not the rank number
  RankCapture capture;  ///< without links and transports, which are read with the cluster
  std::string file;     ///< empty if the file is missing or damaged
  std::string fingerprint;

  bool is_parsed() const { return !is_deferred(fingerprint); }
};

struct ListedCluster {
  std::int64_t id = 0;
  std::string imported_from;  ///< empty if the cluster was derived from its ranks
  Ranks ranks;
  std::map<Rank, std::int64_t> entry_ids;  ///< only of the ranks whose own profile is in the store
  bool has_steps = false;
  bool has_communication = false;

  std::optional<std::int64_t> entry_id_of(Rank rank) const {
    const auto found = entry_ids.find(rank);
    return found == entry_ids.end() ? std::nullopt : std::optional(found->second);
  }
};

/// Lists what a store held at one point in time.
struct Listing {
  std::int64_t revision = 0;
  bool is_complete = true;
  std::int64_t imports = 0;  ///< the number of finished imports; clusters change only when it does
  std::vector<std::shared_ptr<const ListedRank>> ranks;  ///< sorted by rank, capture and path
  std::map<std::int64_t, const ListedRank*> ranks_by_id;
  std::vector<ListedCluster> clusters;
  std::map<std::string, Ranks> group_members;  ///< by the group's hash
  std::vector<Warning> warnings;

  /// Both throw NotFound for an unknown id.
  const ListedRank& rank(std::int64_t id) const;
  const ListedCluster& cluster(std::int64_t id) const;

  /// Returns the earliest timestamp of all timelines.
  std::optional<std::int64_t> origin_ns() const;
};

/// Reuses the ranks of `earlier` that have not changed.
Listing read_listing(Store& store, const Listing& earlier);

}  // namespace ascendtool::profile::viewer
