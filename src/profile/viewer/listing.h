#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "profile/store/store.h"

// The viewer's reading of a store. Moments count from 1970 here, as in the store.

namespace ascendtool::profile::view {

/// The caller named a card, lane or cluster that the store does not have.
class NoSuchThing : public Error {
 public:
  using Error::Error;
};

struct Card {
  std::int64_t id = 0;
  RankCapture entry;  ///< without its links and transports, which the cluster has
  std::string file;   ///< empty if it has none, or a damaged one
  std::string fingerprint;

  bool is_parsed() const { return !is_deferred(fingerprint); }
};

struct ListedCluster {
  std::int64_t id = 0;
  std::string imported_from;  ///< empty if it was derived
  Ranks ranks;
  std::map<Rank, std::int64_t> cards;
  bool has_steps = false;
  bool has_communication = false;

  std::optional<std::int64_t> card_of(Rank rank) const {
    const auto found = cards.find(rank);
    return found == cards.end() ? std::nullopt : std::optional(found->second);
  }
};

/// What a store held at one moment.
struct Listing {
  std::int64_t revision = 0;
  bool is_complete = true;
  std::int64_t imports = 0;  ///< that have ended; the clusters are the same as long as this is
  std::vector<std::shared_ptr<const Card>> cards;  ///< by rank, capture and path
  std::map<std::int64_t, const Card*> cards_by_id;
  std::vector<ListedCluster> clusters;
  std::map<std::string, Ranks> group_members;  ///< by hash
  std::vector<Warning> warnings;

  /// Each throws NoSuchThing.
  const Card& card(std::int64_t id) const;
  const ListedCluster& cluster(std::int64_t id) const;

  /// The earliest moment of all timelines.
  std::optional<std::int64_t> origin_ns() const;
};

/// Cards that have not changed are taken from `earlier`.
Listing read_listing(Store& store, const Listing& earlier);

}  // namespace ascendtool::profile::view
