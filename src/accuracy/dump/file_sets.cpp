#include "accuracy/dump/file_sets.h"

#include <algorithm>
#include <map>
#include <optional>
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
    if (shard && rest.contains(name) && may_hold_many_tensors(join_path(folder, name)))
      take(shards_beside(*shard, present));
  }
  return sets;
}

/// Earlier saves may have left other files under the same key. As Hugging Face does, we prefer safetensors
/// and one file. A set of which no file is left comes last.
auto preference_of(const FileSet& set, const std::string& folder) {
  const bool is_gone = std::ranges::none_of(
      set.names, [&](const std::string& name) { return path_exists(join_path(folder, name)); });
  return std::tuple(is_gone, !set.first.name.ends_with(".safetensors"), set.is_sharded);
}

void add_set(FileSet set, const std::string& folder, std::map<std::string, std::size_t>& positions,
             FileSets& listing) {
  if (set.first.key == fmt::format("pytorch_{}", kModelKey)) set.first.key = kModelKey;
  const auto [position, is_new] = positions.try_emplace(set.first.key, listing.sets.size());
  if (is_new) return listing.sets.push_back(std::move(set));
  FileSet& kept = listing.sets[position->second];
  if (preference_of(set, folder) < preference_of(kept, folder)) std::swap(set, kept);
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
              true};
  sort_stably(set.names, natural_less);
  return set;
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
  for (const PlainFile& file : single.files) add_set({file, {file.name}}, folder, positions, listing);
  return listing;
}

}  // namespace ascendtool::dump
