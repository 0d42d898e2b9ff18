#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/viewer/pixels.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::viewer {

struct Search {
  std::string text;
  bool matches_case = false;
  /// A word consists of letters and digits, so `add` is a whole word of `aten::add_`.
  bool is_whole_word = false;

  bool matches(std::string_view name) const;
};

/// Uses the totals by name, and reads no slice.
std::int64_t count_hits(const Timeline& timeline, const Search& search);

/// Holds the slices of one rank whose names match a search.
class Hits {
 public:
  Hits(const Timeline& timeline, const Search& search);

  /// Returns the hits sorted by start, and then from the top down.
  std::vector<PlacedSlice> in_order() const;
  /// Adds the hits of one row, or without `depth` those of the whole lane.
  void add_to(PixelCoverage& coverage, std::int64_t lane, std::optional<std::int64_t> depth,
              const Window& window) const;

 private:
  std::vector<std::int64_t> lanes_;                                   // from the top down
  std::map<std::int64_t, std::vector<std::vector<SliceItem>>> rows_;  // by lane and depth
};

}  // namespace ascendtool::profile::viewer
