#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/viewer/pixels.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::view {

struct Search {
  std::string text;
  bool matches_case = false;
  /// Letters and digits make a word, so `add` is one of `aten::add_`.
  bool is_whole_word = false;

  bool matches(std::string_view name) const;
};

/// It reads no slice.
std::int64_t count_hits(const Timeline& timeline, const Search& search);

/// The slices of one card whose names match.
class Hits {
 public:
  Hits(const Timeline& timeline, const Search& search);

  /// By their starts, and then from the top down.
  std::vector<PlacedSlice> in_order() const;
  /// Adds those of one row, or of all rows of the lane.
  void add_to(Cover& cover, std::int64_t lane, std::optional<std::int64_t> depth, const Window& window) const;

 private:
  std::vector<std::int64_t> lanes_;                                   // from the top down
  std::map<std::int64_t, std::vector<std::vector<SliceItem>>> rows_;  // by lane and depth
};

}  // namespace ascendtool::profile::view
