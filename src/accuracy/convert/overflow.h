#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/convert/inspect.h"

namespace ascendtool::convert {

/// Holds one OpDebug dump and the operator that overflowed.
struct Overflow {
  std::string record_path;
  std::uint64_t timestamp = 0;
  std::vector<dump::UnitReport> units;           ///< the units whose status is set; at least one
  std::optional<FileDescription> operator_dump;  ///< none if it is missing or unreadable
  /// Its files go into this subfolder of the result folder. It is empty unless an earlier overflow has
  /// different dumps with the same names.
  std::string subfolder;
};

struct OverflowAnalysis {
  std::size_t record_count = 0;     ///< the number of all OpDebug dumps that were found
  std::vector<Overflow> overflows;  ///< the earliest first
  std::vector<FileError> unreadable;

  /// Returns the paths of the dumps that `overflows` were read from, by subfolder.
  std::map<std::string, std::vector<std::string>> dump_paths() const;
};

/// Reads up to `max_count` usable OpDebug dumps at any depth of `folder`, the earliest first. It writes
/// nothing. Throws an Error if the folder is unreadable, or if it has such dumps and none is usable.
OverflowAnalysis analyse_overflows(const std::string& folder, std::size_t max_count, Job& job);

}  // namespace ascendtool::convert
