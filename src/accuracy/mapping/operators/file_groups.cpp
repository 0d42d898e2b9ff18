#include "accuracy/mapping/operators/file_groups.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/file_sets.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/mapping/operators/folders.h"
#include "accuracy/mapping/operators/pairs_file.h"
#include "base/io/folder.h"

namespace ascendtool::mapping {
namespace {

using dump::FileSet;

dump::FileSets list_side(std::string_view option, const std::string& folder, Job& job) {
  dump::FileSets listing = dump::list_file_sets(folder);
  if (listing.sets.empty()) {
    fail_file(folder, "holds no {} file{}", dump::plain_extensions_text(),
              dump::suggest_folder(option, folder, is_plain_name));
  }
  std::ranges::for_each(listing.warnings, job.warn);
  return listing;
}

std::vector<PlainPath> paths_in(const std::string& folder, const std::vector<std::string>& names) {
  std::vector<PlainPath> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) paths.push_back({name, join_path(folder, name)});
  return paths;
}

bool is_model_set(const FileSet& set) { return set.is_sharded || set.first.key == dump::kModelKey; }

/// One more dump in one run shifts all its later counters. So if both sides have a name equally often, its
/// files pair in order. The golden's files take the keys of their partners.
void align_counters(const std::vector<FileSet>& target, std::vector<FileSet>& golden) {
  std::map<std::string_view, std::pair<std::vector<const FileSet*>, std::vector<FileSet*>>> by_name;
  for (const FileSet& set : target) {
    if (set.first.counter) by_name[set.first.key_without_counter].first.push_back(&set);
  }
  for (FileSet& set : golden) {
    if (set.first.counter) by_name[set.first.key_without_counter].second.push_back(&set);
  }
  for (const auto& [name, sides] : by_name) {
    if (sides.first.size() != sides.second.size()) continue;
    for (std::size_t i = 0; i < sides.first.size(); ++i)
      sides.second[i]->first.key = sides.first[i]->first.key;
  }
}

bool share_a_name(const FileGroup& group) {
  const NamePairs paired = pair_by_name(list_plain_tensors(group.target), list_plain_tensors(group.golden));
  return std::ranges::any_of(paired.pairs, [](const PlainPair& pair) {
    return pair.target && pair.golden && pair.target->is_named() && pair.golden->is_named() &&
           pair.key != kFirstTensor;
  });
}

/// If each folder holds one checkpoint, it does not matter what their files are called.
void join_only_checkpoints(std::vector<FileGroup>& groups) {
  if (groups.size() != 2 || !groups[0].golden.empty() || !groups[1].target.empty()) return;
  FileGroup joined{groups[0].key, groups[0].target, groups[1].golden,
                   groups[0].is_model || groups[1].is_model};
  if (share_a_name(joined)) groups = {std::move(joined)};
}

std::vector<FileGroup> group_by_key(const std::vector<FileSet>& target, const std::vector<FileSet>& golden,
                                    const PairingRequest& request) {
  std::vector<FileGroup> groups;
  std::map<std::string_view, std::size_t> by_key;
  for (const FileSet& set : target) {
    by_key[set.first.key] = groups.size();
    groups.push_back({set.first.key, paths_in(request.target_path, set.names), {}, is_model_set(set)});
  }
  for (const FileSet& set : golden) {
    const auto [position, is_new] = by_key.try_emplace(set.first.key, groups.size());
    if (is_new) groups.push_back({set.first.key});
    FileGroup& group = groups[position->second];
    group.golden = paths_in(request.golden_path, set.names);
    group.is_model = group.is_model || is_model_set(set);
  }
  join_only_checkpoints(groups);
  return groups;
}

FileGroups group_as_listed(const PairingRequest& request) {
  FileGroups listed;
  for (const FilePair& pair : read_listed_pairs(request)) {
    listed.groups.push_back({dump::describe_plain_file(pair.target).key,
                             paths_in(request.target_path, {pair.target}),
                             paths_in(request.golden_path, {pair.golden})});
  }
  return listed;
}

struct GivenSide {
  FileSet set;
  std::vector<PlainPath> paths;
  std::vector<std::string> rivals;
};

GivenSide checkpoint_in(const std::string& folder, const PairingRequest& request, Job& job) {
  const dump::FileSets listing = dump::list_file_sets(folder);
  auto chosen =
      std::ranges::find(listing.sets, dump::kModelKey, [](const FileSet& set) { return set.first.key; });
  if (listing.sets.size() == 1) chosen = listing.sets.begin();
  if (chosen == listing.sets.end()) fail_file_against_folder(request);
  std::ranges::for_each(listing.warnings, job.warn);
  return {*chosen, paths_in(folder, chosen->names), listing.rivals};
}

GivenSide side_at(const std::string& path, const PairingRequest& request, Job& job) {
  if (is_folder(path)) return checkpoint_in(path, request, job);
  const std::string name(file_name_of(path));
  if (!dump::is_shard_index_name(name)) return {{dump::describe_plain_file(name), {name}}, {{name, path}}};
  const FileSet set = dump::read_shard_index(path);
  return {set, paths_in(parent_of(path), set.names)};
}

}  // namespace

FileGroups group_folders(const PairingRequest& request, Job& job) {
  if (!request.plain.pairs_path.empty()) return group_as_listed(request);
  const dump::FileSets target = list_side("-m", request.target_path, job);
  dump::FileSets golden = list_side("-g", request.golden_path, job);
  align_counters(target.sets, golden.sets);
  std::vector<std::string> rivals = target.rivals;
  rivals.insert(rivals.end(), golden.rivals.begin(), golden.rivals.end());
  return {group_by_key(target.sets, golden.sets, request), !target.ordered_by_time && target.sets.size() > 1,
          std::move(rivals)};
}

FileGroup group_with_file(const PairingRequest& request, Job& job) {
  GivenSide target = side_at(request.target_path, request, job);
  GivenSide golden = side_at(request.golden_path, request, job);
  target.rivals.insert(target.rivals.end(), golden.rivals.begin(), golden.rivals.end());
  return {target.set.first.key, std::move(target.paths), std::move(golden.paths),
          is_model_set(target.set) || is_model_set(golden.set), std::move(target.rivals)};
}

}  // namespace ascendtool::mapping
