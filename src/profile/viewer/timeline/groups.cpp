#include "profile/viewer/timeline/groups.h"

#include <algorithm>
#include <set>

#include "base/text/text.h"

namespace ascendtool::profile::viewer {
namespace {

/// In `hcom_allReduce__271_0_1`, 271 is the end of the group's hash.
std::string_view hash_end_in(std::string_view call) {
  constexpr std::size_t kDigits = 3;
  const std::vector<std::string_view> parts = split(call, '_');
  const bool has_it =
      parts.size() > kDigits && parts.end()[-3].size() == kDigits && is_digits(parts.end()[-3]);
  return has_it ? parts.end()[-3] : "";
}

/// Older traces number a rank's groups from 0, so only the names of the calls identify the group.
std::string hash_by_calls(const RankCapture& capture, const Timeline& timeline, const Lane& lane) {
  const std::optional<SliceItem> first = timeline.blocks().first_after<SliceItem>({lane.id}, Range().first);
  const std::string_view end = first ? hash_end_in(timeline.name_of(*first)) : "";
  if (end.empty() || lane.group->ends_with(end)) return *lane.group;
  std::set<std::string> hashes;
  for (const ProcessGroup& group : capture.metadata.groups) hashes.insert(group_hash(group.id));
  for (const Call& total : capture.call_totals) hashes.insert(total.key.group);
  std::erase_if(hashes, [&](const std::string& hash) { return !hash.ends_with(end); });
  return hashes.size() == 1 ? *hashes.begin() : "..." + std::string(end);
}

}  // namespace

LaneGroup group_of(const Listing& listing, const ListedRank& rank, const Timeline& timeline,
                   const Lane& lane) {
  const std::vector<ProcessGroup>& known = rank.capture.metadata.groups;
  const std::string& name = *lane.group;
  const bool is_id = !is_digits(name) || std::ranges::count(known, name, &ProcessGroup::id) > 0;
  LaneGroup group{is_id ? group_hash(name) : hash_by_calls(rank.capture, timeline, lane)};
  if (const auto members = listing.group_members.find(group.key); members != listing.group_members.end())
    group.ranks = members->second;
  for (const ProcessGroup& one : known) {
    if (group_hash(one.id) == group.key && !one.ranks.empty()) group.ranks = one.ranks;
  }
  return group;
}

std::vector<std::int64_t> entry_ids_of(const Listing& listing, const ListedRank& rank, const Ranks& members) {
  std::vector<std::int64_t> entry_ids;
  for (const auto& other : listing.ranks) {
    const RankCapture& capture = other->capture;
    if (capture.kind == rank.capture.kind && capture.capture_number == rank.capture.capture_number &&
        capture.rank && std::ranges::binary_search(members, *capture.rank))
      entry_ids.push_back(other->id);
  }
  return entry_ids;
}

}  // namespace ascendtool::profile::viewer
