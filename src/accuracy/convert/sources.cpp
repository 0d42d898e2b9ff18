#include "accuracy/convert/sources.h"

#include <algorithm>
#include <limits>

#include "accuracy/dump/operator_dump.h"
#include "accuracy/dump/plain_files.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::convert {
namespace {

std::vector<Source> sources_of(const std::string& folder, const std::vector<std::string>& file_names) {
  std::vector<std::pair<std::uint64_t, Source>> timed;
  for (dump::NamedFile& file : dump::with_real_names(folder, file_names)) {
    if (file.file_name.starts_with('.')) continue;
    const std::optional<dump::DeviceName> name = dump::parse_device_name(file.real_name);
    timed.emplace_back(name ? name->timestamp : std::numeric_limits<std::uint64_t>::max(),
                       Source{join_path(folder, file.file_name), std::move(file.real_name)});
  }
  sort_stably(timed, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : natural_less(a.second.real_name, b.second.real_name);
  });
  std::vector<Source> sources;
  sources.reserve(timed.size());
  for (auto& [timestamp, source] : timed) sources.push_back(std::move(source));
  return sources;
}

}  // namespace

bool Source::is_renamed() const { return file_name_of(path) != real_name; }

std::string Source::folder() const { return parent_of(path); }

Source named_source(const std::string& path) {
  Source source{path, std::string(file_name_of(path))};
  if (is_digits(source.real_name) && path_exists(join_path(source.folder(), "mapping.csv")))
    source.real_name =
        dump::with_real_names(source.folder(), {source.real_name, "mapping.csv"}).front().real_name;
  return source;
}

std::vector<Source> sources_in(const std::string& folder) {
  return sources_of(folder, list_folder(folder).files);
}

std::vector<Source> sources_below(const std::string& folder, std::vector<FileError>& unreadable) {
  std::vector<Source> sources;
  FolderWalk(unreadable).walk(folder, [&](const std::string& path, const FolderListing& listing) {
    std::ranges::move(sources_of(path, listing.files), std::back_inserter(sources));
    return true;
  });
  return sources;
}

bool looks_like_dump(const Source& source, const dump::ReadOptions& options) {
  if (source.device_name() || is_digits(source.real_name)) return true;
  try {
    const dump::DumpFile file = dump::read_dump_file(source.path, options.version);
    return !file.inputs.empty() || !file.outputs.empty();
  } catch (const FileError&) {
    return false;
  }
}

bool is_container(const Source& source) {
  return dump::plain_kind(source.path) && source.real_name != dump::kTrainerSettings &&
         dump::may_hold_many_tensors(source.path);
}

dump::DumpFile read_source(const Source& source, const dump::ReadOptions& options) {
  dump::DumpFile file = dump::with_type(dump::read_dump_file(source.path, options.version), options.type);
  const std::optional<dump::DeviceName> name = source.device_name();
  if (name && name->ffts_thread) return dump::with_shard_shapes(std::move(file), *name->ffts_thread);
  return file;
}

}  // namespace ascendtool::convert
