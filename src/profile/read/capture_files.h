#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/model/capture.h"
#include "profile/model/tables.h"

namespace ascendtool::profile {

using Paths = std::vector<std::string>;

/// Lists the files of one capture by their roles. Any role may be empty. Several files in one role are slices
/// of one export.
struct CaptureFiles {
  std::string path;
  CaptureKind kind = CaptureKind::kFile;
  std::optional<Rank> named_rank;  ///< the rank in a file's name; may be negative
  bool is_timeline_only = false;

  Paths main_database;
  Paths analysis_database;
  Paths trace;
  Paths marks;            ///< the user's marks, which the main trace may have too
  Paths frequency_trace;  ///< a trace with the frequency counters, which a framework's trace may lack
  std::map<Table, Paths> tables;
  Paths iterations;  ///< the step trace as JSON, if its CSV file is missing
  Paths steps;
  Paths calls;
  Paths matrix;
  Paths metadata;
  Paths device_info;

  Paths all() const;
  /// Returns whether there are text files that could be read in place of the databases.
  bool has_text() const;
  bool has_timeline() const { return !trace.empty() || !main_database.empty(); }
};

/// `folder` holds `ASCEND_PROFILER_OUTPUT`. Throws a FileError.
CaptureFiles framework_files(const std::string& folder);
/// `folder` is a `PROF_*` folder. Throws a FileError.
CaptureFiles msprof_files(const std::string& folder);
/// Returns std::nullopt unless the file's name, or the start of a GPU trace, shows that it is a capture by
/// itself. More names are accepted for a file that the user named.
std::optional<CaptureFiles> single_file(const std::string& path, bool is_named_by_user);

bool is_msprof_database(std::string_view name);

inline constexpr std::string_view kFrameworkOutput = "ASCEND_PROFILER_OUTPUT";
inline constexpr std::string_view kMsprofOutput = "mindstudio_profiler_output";

}  // namespace ascendtool::profile
