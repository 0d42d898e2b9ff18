#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The device writes its dumps to TIME/device/model/model_id/step/. We call such a folder a dump directory.

namespace ascendtool::dump {

struct DumpDirectory {
  std::string path;
  std::size_t depth = 0;  ///< the number of levels below the folder that was searched
  // These are the last four components of the absolute path. Those that a short path lacks are empty.
  std::string device;
  std::string model;
  std::string model_id;
  std::string step;
};

struct DirectoryFilter {
  std::optional<std::uint64_t> device;
  std::optional<std::uint64_t> step;

  bool keeps(const DumpDirectory& directory) const;
};

/// Searches below `folder` at any depth, but does not follow links. The result is in natural order (2 before
/// 10).
std::vector<DumpDirectory> find_dump_directories(const std::string& folder);

/// Returns the directories that the filter keeps. If it keeps none, throws a FileError that lists them all.
std::vector<DumpDirectory> filter_directories(const std::string& folder,
                                              const std::vector<DumpDirectory>& directories,
                                              const DirectoryFilter& filter);

/// Returns the only directory that the filter keeps. Otherwise throws a FileError that lists the choices.
DumpDirectory choose_directory(const std::string& folder, const std::vector<DumpDirectory>& directories,
                               const DirectoryFilter& filter);

}  // namespace ascendtool::dump
