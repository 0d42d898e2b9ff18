#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::dump {

/// One dump of a run. Only folders below the path that the user gave count for its step and rank.
struct DumpLocation {
  std::optional<std::uint64_t> step;
  std::optional<std::uint64_t> rank;
  std::string rank_folder;  ///< its name: "rank3", "proc4242"
  std::string path;         ///< of dump.json
};

/// The dumps at or below `path`, which is a run's root, a step, a rank or a dump.json; by step, then rank.
/// Throws a FileError if two folders are of one step and rank, or if there is none; then it says what to
/// pass.
std::vector<DumpLocation> find_framework_dumps(const std::string& path);

}  // namespace ascendtool::dump
