#include "accuracy/dump/file_sets.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <tuple>

#include "accuracy/dump/file_names.h"
#include "base/formats/json.h"
#include "base/io/folder.h"
#include "base/io/text_file.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::string_view kIndexEnding = ".index.json";
/// The largest checkpoints have a few hundred shards.
constexpr std::uint64_t kMaxShards = 9999;
/// A name such as `sample-3-of-9.pt` is no shard.
constexpr std::size_t kLeastShardDigits = 3;

/// A shard is named `stem-00001-of-00003.extension`.
struct ShardName {
  std::string_view stem;
  std::string_view number;
  std::string_view ending;  ///< from `-of-` on
  std::uint64_t count = 0;

  std::string whole_name() const { return fmt::format("{}{}", stem, ending.substr(ending.rfind('.'))); }
  std::string name_of(std::uint64_t other) const {
    return fmt::format("{}-{:0{}}{}", stem, other, number.size(), ending);
  }
};

std::optional<ShardName> parse_shard_name(std::string_view name) {
  constexpr std::string_view kOf = "-of-";
  const std::size_t of = name.rfind(kOf);
  if (of == std::string_view::npos || of == 0 || !plain_kind(name) || name.starts_with("._"))
    return std::nullopt;
  const std::size_t dash = name.rfind('-', of - 1);
  if (dash == std::string_view::npos) return std::nullopt;
  const std::string_view number = name.substr(dash + 1, of - dash - 1);
  const std::string_view rest = name.substr(of + kOf.size());
  const std::optional<std::uint64_t> count = parse_digits(rest.substr(0, rest.rfind('.')));
  if (number.size() < kLeastShardDigits) return std::nullopt;
  if (!count || *count > kMaxShards || parse_digits(number).value_or(*count + 1) > *count)
    return std::nullopt;
  return ShardName{name.substr(0, dash), number, name.substr(of), *count};
}

/// Some writers count from 0, up to the count or to one below it.
FileSet shards_beside(const ShardName& shard, const std::set<std::string>& present) {
  FileSet set{describe_plain_file(shard.whole_name()), {}, true};
  const bool starts_at_zero = present.contains(shard.name_of(0));
  const bool ends_early = starts_at_zero && !present.contains(shard.name_of(shard.count));
  for (std::uint64_t number = starts_at_zero ? 0 : 1; number + (ends_early ? 1 : 0) <= shard.count; ++number)
    set.names.push_back(shard.name_of(number));
  return set;
}

/// Batches may be named like shards, but their tensors have no names, or the same in each file.
bool is_shard(const std::string& folder, const ShardName& shard, const std::set<std::string>& present) try {
  std::vector<std::string> files = shards_beside(shard, present).names;
  std::erase_if(files, [&](const std::string& name) { return !present.contains(name); });
  std::set<std::string> first_names;
  for (const std::string& file : files | std::views::take(2)) {
    const std::string path = join_path(folder, file);
    if (!may_hold_many_tensors(path)) return false;
    const std::vector<NamedTensor> tensors = plain_format_of(path)->read(path);
    if (tensors.empty()) continue;
    const std::string& name = tensors.front().name;
    if (name.empty() || is_digits(name) || !first_names.insert(name).second) return false;
  }
  return true;
} catch (const FileError&) {
  return true;  // A damaged shard is reported when it is read.
}

/// Finds the sets of several files, and takes their names out of `rest`.
std::vector<FileSet> take_sharded_sets(const std::string& folder, std::set<std::string>& rest,
                                       std::vector<std::string>& warnings) {
  const std::set<std::string> present = rest;
  std::vector<FileSet> sets;
  const auto take = [&](FileSet set) {
    for (const std::string& name : set.names) rest.erase(name);
    sets.push_back(std::move(set));
  };
  for (const std::string& name : present) {
    try {
      if (is_shard_index_name(name) && !name.starts_with("._"))
        take(read_shard_index(join_path(folder, name)));
    } catch (const FileError& error) {
      warnings.emplace_back(error.what());
    }
  }
  for (const std::string& name : present) {
    const std::optional<ShardName> shard = parse_shard_name(name);
    if (shard && rest.contains(name) && is_shard(folder, *shard, present))
      take(shards_beside(*shard, present));
  }
  return sets;
}

/// Earlier saves may have left other files under the same key. As Hugging Face does, we prefer safetensors
/// and one file. A set of which no file is left comes last.
auto preference_of(const FileSet& set, const std::string& folder) {
  const bool is_gone = std::ranges::none_of(
      set.names, [&](const std::string& name) { return path_exists(join_path(folder, name)); });
  const std::string& name = set.first.name;
  return std::tuple(is_gone, !name.ends_with(".npy"), !name.ends_with(".safetensors"), set.is_sharded,
                    !set.has_index);
}

void add_set(FileSet set, const std::string& folder, std::map<std::string, std::size_t>& positions,
             FileSets& listing) {
  if (set.first.key == fmt::format("pytorch_{}", kModelKey)) set.first.key = kModelKey;
  const auto [position, is_new] = positions.try_emplace(set.first.key, listing.sets.size());
  if (is_new) return listing.sets.push_back(std::move(set));
  FileSet& kept = listing.sets[position->second];
  if (preference_of(set, folder) < preference_of(kept, folder)) std::swap(set, kept);
  // A raw copy beside a file that states its type is usual, and is the same tensor.
  if (!set.is_sharded && !may_hold_many_tensors(join_path(folder, set.names.front()))) return;
  const bool is_arbitrary = preference_of(set, folder) == preference_of(kept, folder);
  if (is_arbitrary)
    listing.rivals.push_back(
        fmt::format("{} and {}", join_path(folder, kept.names.front()), set.names.front()));
  listing.warnings.push_back(
      fmt::format("{}: using {}, and not {}", folder, list_first(kept.names, 1), list_first(set.names, 1)));
}

}  // namespace

bool is_shard_index_name(std::string_view file_name) {
  return file_name.ends_with(kIndexEnding) &&
         plain_kind(file_name.substr(0, file_name.size() - kIndexEnding.size()));
}

FileSet read_shard_index(const std::string& path) {
  const JsonDocument index(read_text_file(path), path);
  std::set<std::string> names;
  index.root()["weight_map"].for_each_member([&](std::string_view /*tensor*/, const JsonValue& file) {
    const std::string_view name = file.text().value_or("");
    if (!plain_kind(name) || name.find_first_of(std::string_view("/\0", 2)) != std::string_view::npos)
      fail_file(path, "lists a shard that is no tensor file of its own folder");
    names.emplace(name);
  });
  if (names.empty()) fail_file(path, "has no weight_map that lists the shards");
  const std::string_view name = file_name_of(path);
  FileSet set{describe_plain_file(std::string(name.substr(0, name.size() - kIndexEnding.size()))),
              {names.begin(), names.end()},
              true,
              true};
  sort_stably(set.names, natural_less);
  return set;
}

std::vector<std::string> folders_with_tensors(const std::string& folder) {
  std::vector<std::string> folders = list_folder(folder).folders;
  std::erase_if(folders, [&](const std::string& name) {
    try {
      return list_plain_files(list_folder(join_path(folder, name)).files).files.empty();
    } catch (const FileError&) {
      return true;  // It is not ours to read.
    }
  });
  return folders;
}

FileSets list_file_sets(const std::string& folder) {
  const std::vector<std::string> names = list_folder(folder).files;
  std::set<std::string> rest(names.begin(), names.end());
  rest.erase(std::string(kTrainerSettings));
  FileSets listing;
  std::vector<FileSet> sharded = take_sharded_sets(folder, rest, listing.warnings);
  PlainListing single = list_plain_files({rest.begin(), rest.end()});
  listing.ordered_by_time = single.ordered_by_time && sharded.empty();
  std::map<std::string, std::size_t> positions;
  for (FileSet& set : sharded) add_set(std::move(set), folder, positions, listing);
  for (const std::vector<PlainFile>* files : {&single.files, &single.passed_over}) {
    for (const PlainFile& file : *files) add_set({file, {file.name}}, folder, positions, listing);
  }
  return listing;
}

}  // namespace ascendtool::dump
