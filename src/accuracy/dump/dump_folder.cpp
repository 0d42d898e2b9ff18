#include "accuracy/dump/dump_folder.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/plain_files.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"

namespace ascendtool::dump {
namespace {

/// Returns the stem under which an operator's files are indexed, and the slice numbers in its name.
Unsliced key_of(std::string_view stem, const ReadOptions& options) {
  if (options.keep_slices) return {std::string(stem)};
  Unsliced key = remove_slice_marks(stem);
  if (key.slices.empty()) key.name = remove_subgraph_prefix(stem);
  return key;
}

struct DumpCandidate {
  const NamedFile* file;
  DeviceName name;
  std::string key;
  std::vector<std::uint64_t> shard;  ///< empty for an ordinary dump
};

DumpCandidate candidate_of(const NamedFile& file, const DeviceName& name, const ReadOptions& options) {
  // Each crash stands alone.
  if (name.is_exception()) return {&file, name, file.real_name};
  auto [key, shard] = key_of(name.stem, options);
  const bool is_sharded_automatically = name.ffts_thread && remove_slice_marks(name.stem).slices.empty();
  if (is_sharded_automatically) shard = {*name.ffts_thread};
  return {&file, name, std::move(key), std::move(shard)};
}

/// The candidates must have the same key and be in order of time.
DumpEntry latest_dump(const std::string& folder, std::span<const DumpCandidate* const> candidates) {
  const DumpCandidate& last = *candidates.back();
  if (last.shard.empty()) {
    DumpEntry entry{last.key,
                    std::string(last.name.type),
                    last.name.timestamp,
                    {join_path(folder, last.file->file_name)}};
    for (const DumpCandidate* earlier : candidates.first(candidates.size() - 1)) {
      if (earlier->shard.empty()) entry.earlier_paths.push_back(join_path(folder, earlier->file->file_name));
    }
    return entry;
  }
  std::map<std::vector<std::uint64_t>, const DumpCandidate*> latest;
  for (const DumpCandidate* candidate : candidates) {
    if (!candidate->shard.empty()) latest[candidate->shard] = candidate;
  }
  const DumpCandidate& first = *latest.begin()->second;
  DumpEntry entry{first.key, std::string(first.name.type), first.name.timestamp, {}, true};
  for (const auto& [shard, candidate] : latest)
    entry.paths.push_back(join_path(folder, candidate->file->file_name));
  return entry;
}

/// Returns the name of an ordinary dump for one of FFTS+, with the thread in its stem.
std::string without_shard_fields(const std::string& dump_name) {
  const std::optional<DeviceName> name = parse_device_name(dump_name);
  if (!name || !name->ffts_thread) return dump_name;
  const std::string thread = *name->ffts_thread == 0 ? "" : fmt::format("_thread{}", *name->ffts_thread);
  return fmt::format("{}.{}{}.{}.{}", name->type, name->stem, thread, name->task, name->timestamp);
}

std::string numbered_key(std::string stem, std::uint64_t index) {
  return stem.append(".").append(std::to_string(index));
}

}  // namespace

std::vector<std::string> DumpEntry::main_files() const {
  if (converted.empty()) return paths;
  std::vector<std::string> files;
  for (const ConvertedTensor& tensor : converted) {
    if (tensor.dump_path == paths.front()) files.push_back(tensor.path);
  }
  return files;
}

DumpFolder::DumpFolder(std::string path, const ReadOptions& options)
    : path_(std::move(path)), options_(options), file_names_(list_folder(path_).files) {
  const std::vector<NamedFile> files = with_real_names(path_, file_names_);
  index_dumps(files);
  if (!has_dumps()) index_converted(files);
  if (!has_dumps()) {
    bare_arrays_.reserve(files.size());
    numbered_arrays_.reserve(files.size());
  }
  for (const NamedFile& file : files) {
    if (file.has_lost_name) nameless_files_.push_back(file.file_name);
    if (!has_dumps()) {
      index_array(file);
    } else if (parse_array_name(file.real_name) && !parse_converted_name(file.real_name)) {
      fail_file(path_, "holds both device dumps ({}) and host arrays ({}); keep them in separate folders",
                file_name_of(dumps_.front().paths.front()), file.file_name);
    }
  }
}

void DumpFolder::index_dumps(std::span<const NamedFile> files) {
  std::vector<DumpCandidate> candidates;
  candidates.reserve(files.size());
  for (const NamedFile& file : files) {
    if (const auto name = parse_device_name(file.real_name))
      candidates.push_back(candidate_of(file, *name, options_));
  }
  std::vector<const DumpCandidate*> order;
  order.reserve(candidates.size());
  for (const DumpCandidate& candidate : candidates) order.push_back(&candidate);
  sort_stably(order, {}, [](const DumpCandidate* c) { return std::tie(c->key, c->name.timestamp); });
  dumps_.reserve(order.size());
  for (auto first = order.begin(); first != order.end();) {
    const auto end =
        std::find_if(first, order.end(), [&](const auto* other) { return other->key != (*first)->key; });
    dumps_.push_back(latest_dump(path_, {first, end}));
    first = end;
  }
  sort_stably(dumps_, {}, &DumpEntry::timestamp);
  dump_by_stem_.reserve(dumps_.size());
  for (std::size_t i = 0; i < dumps_.size(); ++i) dump_by_stem_.emplace(dumps_[i].stem, i);
}

/// The header that says how to join shards is lost, so each shard counts as an operator.
void DumpFolder::index_converted(std::span<const NamedFile> files) {
  std::map<std::string, std::vector<ConvertedTensor>> by_dump;
  for (const NamedFile& file : files) {
    const std::optional<ConvertedName> name = parse_converted_name(file.real_name);
    if (!name && plain_kind(file.real_name) && !file.file_name.starts_with("._")) return;
    if (!name || !name->is_tensor() || file.file_name.starts_with("._")) continue;
    const std::string dump_path = join_path(path_, name->dump_name);
    by_dump[dump_path].push_back({dump_path, join_path(path_, file.file_name), file.real_name});
  }
  std::vector<NamedFile> dump_files;
  for (const auto& [dump_path, tensors] : by_dump) {
    const std::string name(file_name_of(dump_path));
    dump_files.push_back({name, without_shard_fields(name)});
  }
  if (!dump_files.empty()) options_.keep_slices = true;
  index_dumps(dump_files);
  for (DumpEntry& entry : dumps_) {
    for (const std::vector<std::string>* paths : {&entry.paths, &entry.earlier_paths}) {
      for (const std::string& path : *paths)
        std::ranges::move(by_dump[path], std::back_inserter(entry.converted));
    }
  }
}

void DumpFolder::index_array(const NamedFile& file) {
  constexpr std::string_view kExtension = ".npy";
  const std::string_view real_name = file.real_name;
  const std::optional<ArrayName> name = parse_array_name(real_name);
  ArrayEntry entry{join_path(path_, file.file_name), name ? name->timestamp : 0,
                   format_by_extension(real_name)};
  if (real_name.ends_with(kExtension)) {
    bare_arrays_.try_emplace(stem_of(real_name.substr(0, real_name.size() - kExtension.size())), entry);
  }
  if (!name) return;
  ArrayEntry& known = numbered_arrays_[numbered_key(stem_of(name->name), name->index)];
  if (known.path.empty() || known.timestamp < entry.timestamp) known = std::move(entry);
}

const DumpEntry* DumpFolder::find_dump(std::string_view operator_name) const {
  // The key of a manual shard keeps its subgraph prefix. The operator's name has no slice mark, so `key_of`
  // would remove that prefix. We therefore try the whole stem first.
  const std::string stem = stem_of(operator_name);
  auto found = dump_by_stem_.find(stem);
  if (found == dump_by_stem_.end()) found = dump_by_stem_.find(key_of(stem, options_).name);
  if (found == dump_by_stem_.end()) found = dump_by_stem_.find(std::string(operator_name));
  return found == dump_by_stem_.end() ? nullptr : &dumps_[found->second];
}

const ArrayEntry* DumpFolder::find_array(std::string_view operator_name, std::int64_t output) const {
  const std::string stem = stem_of(operator_name);
  if (const ArrayEntry* entry = find_array_by_stem(stem, output)) return entry;
  // torch.onnx.export names a tensor after its node.
  return find_array_by_stem(fmt::format("{}_output_{}", stem, output), 0);
}

const ArrayEntry* DumpFolder::find_array_by_stem(const std::string& stem, std::int64_t output) const {
  const auto numbered = numbered_arrays_.find(numbered_key(stem, static_cast<std::uint64_t>(output)));
  if (numbered != numbered_arrays_.end()) return &numbered->second;
  const auto bare = output == 0 ? bare_arrays_.find(stem) : bare_arrays_.end();
  return bare == bare_arrays_.end() ? nullptr : &bare->second;
}

}  // namespace ascendtool::dump
