#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/model/capture.h"
#include "profile/model/tables.h"

namespace ascendtool::profile {

using Paths = std::vector<std::string>;

/// The files of one entry by their roles. Any may be missing. Several in one role are slices of one export.
struct EntryFiles {
  std::string path;
  EntryKind kind = EntryKind::kFile;
  std::optional<Rank> named_rank;  ///< as a file's name says; may be negative
  bool is_timeline_only = false;

  Paths main_database;
  Paths analysis_database;
  Paths trace;
  Paths marks;            ///< the user's, which the main trace may have too
  Paths frequency_trace;  ///< for the one process that a framework's trace may lack
  std::map<Table, Paths> tables;
  Paths iterations;  ///< the step trace as JSON, if its CSV is missing
  Paths steps;
  Paths calls;
  Paths matrix;
  Paths metadata;
  Paths device_info;

  Paths all() const;
  /// Whether there is text that could stand in for the databases.
  bool has_text() const;
  bool has_timeline() const { return !trace.empty() || !main_database.empty(); }
};

/// For a folder that holds `ASCEND_PROFILER_OUTPUT`. Throws a FileError.
EntryFiles framework_files(const std::string& folder);
/// For a `PROF_*` folder. Throws a FileError.
EntryFiles msprof_files(const std::string& folder);
/// None unless its name makes it an entry by itself. Of one that the user named, less is asked.
std::optional<EntryFiles> single_file(const std::string& path, bool is_named_by_user);

bool is_msprof_database(std::string_view name);

inline constexpr std::string_view kFrameworkOutput = "ASCEND_PROFILER_OUTPUT";
inline constexpr std::string_view kMsprofOutput = "mindstudio_profiler_output";

}  // namespace ascendtool::profile
