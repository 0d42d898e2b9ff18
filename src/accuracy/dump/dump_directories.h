#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The device writes its dumps to TIME/device/model/model_id/step/. A directory is a folder that holds some.

namespace ascendtool::dump {

struct DumpDirectory {
  std::string path;
  std::size_t depth = 0;  ///< below the folder that was searched
  // The last four components of its absolute path, empty where it has fewer.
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

/// The directories below `folder`, at any depth but not through links, with numbers in numeric order.
std::vector<DumpDirectory> find_dump_directories(const std::string& folder);

/// Those that the filter keeps. If that is none, throws a FileError for `folder` that lists them all.
std::vector<DumpDirectory> filter_directories(const std::string& folder,
                                              const std::vector<DumpDirectory>& directories,
                                              const DirectoryFilter& filter);

/// The one directory that the filter keeps. Otherwise throws a FileError for `folder` that lists the choice.
DumpDirectory choose_directory(const std::string& folder, const std::vector<DumpDirectory>& directories,
                               const DirectoryFilter& filter);

}  // namespace ascendtool::dump
