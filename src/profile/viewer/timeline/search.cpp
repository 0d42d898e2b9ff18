#include "profile/viewer/timeline/search.h"

#include <cctype>

#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile::viewer {
namespace {

bool has_word_character_at(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

bool has_part(std::string_view name, std::string_view part, bool as_word) {
  for (std::size_t at = name.find(part); at != std::string_view::npos; at = name.find(part, at + 1)) {
    if (!as_word || (!has_word_character_at(name, at - 1) && !has_word_character_at(name, at + part.size())))
      return true;
  }
  return false;
}

/// The result is indexed by text id.
std::vector<bool> matching_texts(const Timeline& timeline, const Search& search) {
  std::vector<bool> matching;
  matching.reserve(timeline.blocks().texts().size());
  for (const std::string& text : timeline.blocks().texts()) matching.push_back(search.matches(text));
  return matching;
}

std::int64_t count_in(const Lane& lane, const std::vector<bool>& matching) {
  std::int64_t count = 0;
  for (const auto& [name, total] : lane.facts.by_name) count += matching.at(name) ? total.count : 0;
  return count;
}

}  // namespace

bool Search::matches(std::string_view name) const {
  if (text.empty()) return false;
  return matches_case ? has_part(name, text, is_whole_word)
                      : has_part(lower_case(name), lower_case(text), is_whole_word);
}

std::int64_t count_hits(const Timeline& timeline, const Search& search) {
  const std::vector<bool> matching = matching_texts(timeline, search);
  std::int64_t count = 0;
  for (const auto& [id, lane] : timeline.outline().lanes) count += count_in(lane, matching);
  return count;
}

Hits::Hits(const Timeline& timeline, const Search& search) {
  const std::vector<bool> matching = matching_texts(timeline, search);
  for (const std::int64_t id : timeline.outline().lane_ids()) {
    const Lane& lane = timeline.outline().lane(id);
    if (count_in(lane, matching) == 0) continue;
    lanes_.push_back(id);
    std::vector<std::vector<SliceItem>>& rows = rows_[id];
    rows.resize(lane.facts.depths);
    timeline.for_each_slice(id, {}, [&](const PlacedSlice& slice) {
      if (matching.at(slice.item.name)) rows[slice.row.depth].push_back(slice.item);
    });
  }
}

std::vector<PlacedSlice> Hits::in_order() const {
  std::vector<PlacedSlice> slices;
  for (const std::int64_t lane : lanes_) {
    for (RowKey row{lane}; const std::vector<SliceItem>& items : rows_.at(lane)) {
      for (const SliceItem& item : items) slices.push_back({row, item});
      ++row.depth;
    }
  }
  std::ranges::stable_sort(slices, {}, [](const PlacedSlice& slice) { return slice.item.start_ns; });
  return slices;
}

void Hits::add_to(PixelCoverage& coverage, std::int64_t lane, std::optional<std::int64_t> depth,
                  const Window& window) const {
  const auto rows = rows_.find(lane);
  for (std::int64_t i = 0; rows != rows_.end() && i < std::ssize(rows->second); ++i) {
    if (depth && depth != i) continue;
    const std::vector<SliceItem>& items = rows->second[i];
    auto hit = std::ranges::lower_bound(items, window.time_ns.first, {}, &SliceItem::last_ns);
    while (hit != items.end() && hit->start_ns <= window.time_ns.last) {
      const std::int64_t limit_ns =
          std::min(add_clamped(hit->start_ns, window.pixel_ns - 1), window.time_ns.last);
      const auto behind = std::ranges::upper_bound(hit, items.end(), limit_ns, {}, &SliceItem::start_ns);
      coverage.add(hit->start_ns, std::prev(behind)->last_ns());
      hit = behind;
    }
  }
}

}  // namespace ascendtool::profile::viewer
