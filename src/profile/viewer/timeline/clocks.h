#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "profile/viewer/listing.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::view {

struct ClockEstimate {
  std::int64_t card = 0;
  std::int64_t reference = 0;  ///< the first of the cards that collectives connect it with
  std::int64_t lead_ns = 0;    ///< of its clock over that one's
  std::size_t collectives = 0;
};

/// A collective ends at nearly one moment on all its cards, however late each came to it. So the differences
/// between those ends are the differences between the clocks.
class ClockEstimator {
 public:
  /// Takes the collectives on its `Group` lanes.
  void add_card(const Listing& listing, const Card& card, const Timeline& timeline);
  /// `collective` is any text that is equal on all its cards. Those of one card must follow each other.
  void add_end(std::int64_t card, std::string_view collective, std::int64_t end_ns);

  /// For each card that shares a collective.
  std::vector<ClockEstimate> estimates() const;

 private:
  struct End {
    std::size_t other = 0;  ///< a collective's card, or a card's collective
    std::int64_t ns = 0;
  };
  using Times = std::vector<std::optional<std::int64_t>>;

  std::vector<std::size_t> connect(std::size_t first, Times& leads, Times& moments) const;

  StringPool keys_;
  std::vector<std::int64_t> card_ids_;
  std::vector<std::vector<End>> by_card_;
  std::vector<std::vector<End>> by_collective_;
};

}  // namespace ascendtool::profile::view
