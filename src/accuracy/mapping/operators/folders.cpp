#include "accuracy/mapping/operators/folders.h"

#include <algorithm>

#include "accuracy/dump/file_sets.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

constexpr std::size_t kFilesShown = 5;

bool is_array_name(const std::string& file_name) { return file_name.ends_with(".npy"); }

/// Throws a FileError if there is none. Without a network the user may have meant plain files, so the hint
/// names those too.
std::vector<dump::DumpDirectory> directories_below(const dump::DumpFolder& folder, std::string_view option,
                                                   const PairingRequest& request) {
  std::vector<dump::DumpDirectory> directories = dump::find_dump_directories(folder.path());
  if (!directories.empty()) return directories;
  const bool takes_plain_files = request.network_path.empty() && !request.golden_path.empty();
  const auto is_wanted = [&](const std::string& name) {
    return dump::parse_device_name(name) || (takes_plain_files && is_plain_name(name));
  };
  fail_file(folder.path(), "holds no device dump (type.name.task.stream.timestamp), at any depth{}",
            dump::suggest_folder(option, folder.path(), is_wanted));
}

bool sides_are_swapped(const dump::DumpFolder& target, const PairingRequest& request) {
  return target.has_arrays() && is_folder(request.golden_path) &&
         dump::find_dump_directories(target.path()).empty() &&
         dump::DumpFolder(request.golden_path, request.reading).has_dumps();
}

dump::DumpFolder open_directory(const dump::DumpDirectory& directory, const dump::ReadOptions& options,
                                Job& job) {
  job.inform("using the dumps in " + directory.path);
  return accept_folder({directory.path, options}, job);
}

/// Returns "-m FOLDER -g FOLDER", in which a file is replaced by its folder.
std::string as_folders(const PairingRequest& request) {
  const auto folder = [](const std::string& path) { return is_folder(path) ? path : parent_of(path); };
  return fmt::format("-m {} -g {}", folder(request.target_path), folder(request.golden_path));
}

/// A checkpoint may be one file on one side, and a folder of shards on the other.
bool may_be_checkpoints(const PairingRequest& request) {
  const std::string& file = is_folder(request.target_path) ? request.golden_path : request.target_path;
  return request.network_path.empty() && request.quantisation_path.empty() &&
         request.plain.pairs_path.empty() &&
         (dump::is_shard_index_name(file_name_of(file)) ||
          (is_plain_name(file) && dump::may_hold_many_tensors(file)));
}

void check_two_files(const PairingRequest& request) {
  if (!request.network_path.empty() || !request.quantisation_path.empty()) {
    fail("-f and -q need folders, but -m {} is a file; pass {}, and choose one operator with -op",
         request.target_path, as_folders(request));
  }
  if (!request.plain.pairs_path.empty())
    fail("--pairs needs folders, but -m {} is a file; pass {}", request.target_path, as_folders(request));
  for (const std::string* path : {&request.target_path, &request.golden_path}) {
    if (const std::optional<dump::DeviceName> name = dump::parse_device_name(file_name_of(*path))) {
      fail_file(*path, "is a device dump: pass its folder, as in `compare {} -op {}`", as_folders(request),
                name->stem);
    }
  }
}

}  // namespace

void fail_file_against_folder(const PairingRequest& request) {
  const bool target_is_folder = is_folder(request.target_path);
  fail("-m {} is a {}, but -g {} is a {}; pass two files, or two folders: {}", request.target_path,
       target_is_folder ? "folder" : "file", request.golden_path, target_is_folder ? "file" : "folder",
       as_folders(request));
}

void check_paths(const PairingRequest& request) {
  for (const std::string* path : {&request.target_path, &request.golden_path}) {
    if (!path_exists(*path)) throw FileError(*path, "no such file or folder");
  }
  const bool target_is_folder = is_folder(request.target_path);
  if (target_is_folder != is_folder(request.golden_path) && !may_be_checkpoints(request))
    fail_file_against_folder(request);
  if (!target_is_folder) check_two_files(request);
  dump::refuse_folder("-cf", request.unfused_path, is_network_name);
  dump::refuse_folder("-q", request.quantisation_path,
                      [](const std::string& name) { return name.ends_with(".json"); });
  dump::refuse_folder("--pairs", request.plain.pairs_path,
                      [](const std::string& name) { return name.ends_with(".csv"); });
}

std::vector<Gap> nameless_gaps(std::initializer_list<const dump::DumpFolder*> folders) {
  std::vector<Gap> gaps;
  for (const dump::DumpFolder* folder : folders) {
    if (folder->nameless_files().empty()) continue;
    gaps.push_back(
        {GapKind::kMissing, fmt::format("{}: no line of mapping.csv gives the real name of {}",
                                        folder->path(), list_first(folder->nameless_files(), kFilesShown))});
  }
  return gaps;
}

dump::DumpFolder accept_folder(dump::DumpFolder folder, Job& job) {
  for (const Gap& gap : nameless_gaps({&folder})) job.warn(gap.cause);
  return folder;
}

dump::DumpFolder find_target_dumps(dump::DumpFolder folder, const PairingRequest& request, Job& job) {
  if (folder.has_dumps()) return accept_folder(std::move(folder), job);
  if (sides_are_swapped(folder, request)) {
    fail_file(folder.path(), "holds host arrays, which are the goldens; did you mean -m {} -g {}?",
              request.golden_path, request.target_path);
  }
  const std::vector<dump::DumpDirectory> directories = directories_below(folder, "-m", request);
  return open_directory(dump::choose_directory(folder.path(), directories, request.directory_filter),
                        folder.options(), job);
}

dump::DumpFolder find_golden_dumps(dump::DumpFolder folder, const PairingRequest& request, Job& job) {
  if (folder.has_dumps()) return accept_folder(std::move(folder), job);
  if (folder.has_arrays() && dump::find_dump_directories(folder.path()).empty()) {
    fail_file(
        folder.path(), "holds host arrays, {}",
        request.unfused_path.empty()
            ? "and only the network can tell which operator each belongs to: pass its .om or JSON with -f"
            : "but -cf is for the device dumps of a run with fusion off");
  }
  const std::vector<dump::DumpDirectory> directories = directories_below(folder, "-g", request);
  return open_directory(directories.size() == 1
                            ? directories.front()
                            : dump::choose_directory(folder.path(), directories, request.directory_filter),
                        folder.options(), job);
}

dump::DumpFolder open_golden_arrays(const PairingRequest& request, Job& job) {
  dump::DumpFolder folder(request.golden_path, request.golden_reading());
  if (folder.has_arrays()) return accept_folder(std::move(folder), job);
  // The folder above a whole run holds the target's dumps as well as the goldens, and -g means the goldens.
  const auto is_below = [&](const std::string& path) {
    return path.starts_with(join_path(folder.path(), ""));
  };
  const bool has_arrays_below =
      !folder.has_dumps() && std::ranges::any_of(files_near(folder.path(), is_array_name), is_below);
  if (folder.has_dumps() || (!has_arrays_below && !dump::find_dump_directories(folder.path()).empty())) {
    throw FileError(
        folder.path(),
        "holds device dumps: pass the network of their run with -cf, or give no network to pair by name");
  }
  fail_file(folder.path(), "holds no golden array (name.index.timestamp.npy or name.npy){}",
            dump::suggest_folder("-g", folder.path(), is_array_name));
}

bool is_network_name(const std::string& file_name) {
  return file_name.ends_with(".om") || file_name.ends_with(".json") || file_name.starts_with("ge_proto_");
}

bool is_plain_name(const std::string& file_name) { return dump::plain_kind(file_name).has_value(); }

}  // namespace ascendtool::mapping
