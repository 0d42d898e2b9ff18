#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::dump {

/// Locates one dump of a run. The step and rank come only from folders below the path that the user gave.
struct DumpLocation {
  std::optional<std::uint64_t> step;
  std::optional<std::uint64_t> rank;
  std::string rank_folder;  ///< the name of the folder, such as "rank3" or "proc4242"
  std::string path;         ///< the path of dump.json
};

std::optional<std::uint64_t> step_of_folder(std::string_view name);
/// A run without a process group names its folder after the process id, or just "rank". That is rank 0.
std::optional<std::uint64_t> rank_of_folder(std::string_view name);

/// Returns the dumps at or below `path`, ordered by step and then by rank. The path is a run's root, a step,
/// a rank or a dump.json. Throws a FileError that says what to pass if there is no dump, or if two folders
/// have the same step and rank.
std::vector<DumpLocation> find_framework_dumps(const std::string& path);

}  // namespace ascendtool::dump
