#include "profile/read/discovery.h"

#include <algorithm>

#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "profile/read/trace_header.h"

namespace ascendtool::profile {
namespace {

bool is_ignored_folder(std::string_view name) { return name.starts_with('.') || name == "__MACOSX"; }

template <class Test>
bool has_folder(const FolderListing& listing, const Test& test) {
  return std::ranges::any_of(listing.folders, test) || std::ranges::any_of(listing.linked_folders, test);
}

/// Returns advice for a folder that holds only raw data, and std::nullopt for any other folder.
std::optional<std::string> unparsed_advice(const std::string& path, std::string_view name,
                                           const FolderListing& listing) {
  const auto is_raw_of_msprof = [](std::string_view inner) {
    return inner == "host" || inner.starts_with("device_");
  };
  const auto is_raw_of_framework = [](std::string_view inner) {
    return inner == "FRAMEWORK" || inner.starts_with("PROF_");
  };
  if (name.starts_with("PROF_") && has_folder(listing, is_raw_of_msprof))
    return "holds raw data only; run `msprof --export=on --output=" + path + "` first";
  if (name.ends_with("ascend_pt") && has_folder(listing, is_raw_of_framework))
    return "holds raw data only; run torch_npu.profiler.profiler.analyse() on it first";
  if (name.ends_with("ascend_ms") && has_folder(listing, is_raw_of_framework))
    return "holds raw data only; run mindspore.profiler.profiler.analyse() on it first";
  return std::nullopt;
}

bool is_unpacked_beside(std::string_view file, const FolderListing& listing) {
  return file.ends_with(".json.gz") &&
         std::ranges::binary_search(listing.files, file.substr(0, file.rfind('.')));
}

bool is_output_of_msprof_op(const FolderListing& listing) {
  return std::ranges::any_of(listing.files, [](std::string_view name) {
    return name.starts_with("OpBasicInfo") || name == "visualize_data.bin";
  });
}

/// Until CANN 7.0, msprof exported into the folders of its raw data.
bool has_old_export(const std::string& path, const FolderListing& listing) {
  const auto has_export = [&](std::string_view name) {
    const std::string device = join_path(path, name);
    return name.starts_with("device_") &&
           (is_folder(join_path(device, "timeline")) || is_folder(join_path(device, "summary")));
  };
  if (!has_folder(listing, has_export)) return false;
  const CaptureFiles files = msprof_files(path);
  return !files.trace.empty() || !files.tables.empty();
}

class CaptureFinder {
 public:
  void add_path(const std::string& path) {
    if (!path_exists(path)) throw FileError(path, "no such file or folder");
    const std::string name(file_name_of(absolute_path(path)));
    if (!is_folder(path)) {
      add_named_file(path);
      return;
    }
    const std::string top = name == kFrameworkOutput || name == kMsprofOutput ? parent_of(path) : path;
    walk_.walk(top, [&](const std::string& folder, const FolderListing& listing) {
      if (folder == top) return visit(folder, file_name_of(absolute_path(folder)), listing);
      return !is_ignored_folder(file_name_of(folder)) && visit(folder, file_name_of(folder), listing);
    });
  }

  Discovery finish() && {
    for (const FileError& error : unreadable_)
      warn_once(found_.warnings, {WarningCode::kUnreadable, error.path(), error.cause()});
    return std::move(found_);
  }

 private:
  void add_named_file(const std::string& path) {
    if (cluster_files_of(path).has_results()) {
      add_cluster(path, path);
    } else if (std::optional<CaptureFiles> files = single_file(path, true)) {
      add_capture(std::move(*files));
    } else if (is_output_of_msprof_op(list_if_readable(parent_of(path)))) {
      refuse_msprof_op(path);
    } else {
      unreadable_.emplace_back(
          path, "is no file of a profile that is read alone; pass the folder that holds the profile");
    }
  }

  /// Returns whether to search the sub-folders too.
  bool visit(const std::string& path, std::string_view name, const FolderListing& listing) {
    const auto holds = [&](std::string_view wanted) {
      return has_folder(listing, [&](std::string_view inner) { return inner == wanted; });
    };
    if (holds(kFrameworkOutput)) {
      add_capture(framework_files(path));
    } else if (holds(kMsprofOutput) ||
               (name.starts_with("PROF_") && std::ranges::any_of(listing.files, is_msprof_database)) ||
               has_old_export(path, listing)) {
      add_capture(msprof_files(path));
    } else if (is_output_of_msprof_op(listing)) {
      refuse_msprof_op(path);
    } else if (const std::optional<std::string> advice = unparsed_advice(path, name, listing)) {
      found_.warnings.push_back({WarningCode::kUnparsed, path, *advice});
    } else {
      visit_files(path, listing);
      return true;
    }
    return false;
  }

  void visit_files(const std::string& path, const FolderListing& listing) {
    Paths others;
    bool has_gpu_trace = false;
    for (const std::string& file : listing.files) {
      if (is_unpacked_beside(file, listing)) continue;
      if (std::optional<CaptureFiles> files = single_file(join_path(path, file), false)) {
        has_gpu_trace = has_gpu_trace || files->kind == CaptureKind::kKineto;
        add_capture(std::move(*files));
      } else if (!file.starts_with('.')) {
        others.push_back(join_path(path, file));
      }
    }
    if (has_gpu_trace) add_damaged_gpu_traces(others);
    std::erase_if(others, [](const std::string& file) { return !may_be_cluster_file(file_name_of(file)); });
    if (!others.empty()) add_clusters_among(path, others);
  }

  /// Such a file is probably a rank, which must not go missing in silence.
  void add_damaged_gpu_traces(const Paths& files) {
    for (const std::string& file : files) {
      if ((file.ends_with(".json") || file.ends_with(".json.gz")) &&
          start_of_json_file(file) == TraceStart::kUnreadable)
        add_capture({.path = file, .kind = CaptureKind::kKineto, .trace = {file}});
    }
  }

  /// People keep the outputs of several runs in one folder, under names of their own.
  void add_clusters_among(const std::string& folder, const Paths& files) {
    const ClusterFiles cluster = cluster_files_of(folder);
    if (cluster.has_results())
      add_cluster(folder, cluster.database.empty() ? join_path(folder, kClusterDatabase) : cluster.database);
    for (const std::string& file : cluster.all()) locations_.insert(location_of(file));
    for (const std::string& file : files) {
      if (cluster_files_of(file).has_results()) add_cluster(file, file);
    }
  }

  void refuse_msprof_op(const std::string& path) {
    found_.warnings.push_back(
        {WarningCode::kUnsupported, path,
         "is output of `msprof op`, which profiles the inside of one kernel and is not supported; "
         "record the program with `msprof --output=FOLDER PROGRAM` instead"});
  }

  void add_capture(CaptureFiles files) {
    if (locations_.insert(location_of(files.path)).second) found_.captures.push_back(std::move(files));
  }

  void add_cluster(const std::string& path, const std::string& database) {
    if (locations_.insert(location_of(database)).second) found_.cluster_outputs.push_back(path);
  }

  Discovery found_;
  std::vector<FileError> unreadable_;
  FolderWalk walk_{unreadable_};
  std::set<std::string> locations_;
};

/// If the user names both a file and its folder, the file is read only as a part of the folder.
void drop_files_of_other_captures(std::vector<CaptureFiles>& captures) {
  const auto is_file = [](const CaptureFiles& files) { return files.all() == Paths{files.path}; };
  if (std::ranges::none_of(captures, is_file)) return;
  std::set<std::string> parts;
  for (const CaptureFiles& files : captures) {
    for (const std::string& path : is_file(files) ? Paths() : files.all()) parts.insert(location_of(path));
  }
  std::erase_if(captures, [&](const CaptureFiles& files) { return parts.contains(location_of(files.path)); });
}

}  // namespace

Discovery discover(const Paths& paths) {
  CaptureFinder finder;
  for (const std::string& path : paths) finder.add_path(path);
  Discovery found = std::move(finder).finish();
  drop_files_of_other_captures(found.captures);
  return found;
}

}  // namespace ascendtool::profile
