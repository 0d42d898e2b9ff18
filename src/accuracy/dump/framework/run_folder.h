#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ascendtool::dump {

/// Locates one dump of a run. The step and rank come only from folders below the path that the user gave.
struct DumpLocation {
  std::optional<std::uint64_t> step;
  std::optional<std::uint64_t> rank;
  std::string rank_folder;  ///< the name of the folder, such as "rank3" or "proc4242"
  std::string path;         ///< the path of dump.json
};

/// Returns the dumps at or below `path`, ordered by step and then by rank. The path is a run's root, a step,
/// a rank or a dump.json. Throws a FileError that says what to pass if there is no dump, or if two folders
/// have the same step and rank.
std::vector<DumpLocation> find_framework_dumps(const std::string& path);

}  // namespace ascendtool::dump
