#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/convert/inspect.h"

namespace ascendtool::convert {

/// One OpDebug dump, and the operator that it is about.
struct Overflow {
  std::string record_path;
  std::uint64_t timestamp = 0;
  std::vector<dump::UnitReport> units;           ///< those whose status is set; at least one
  std::optional<FileDescription> operator_dump;  ///< none if it is missing or unreadable
  /// Where its files go in the result folder. Empty unless an earlier overflow has other dumps of their
  /// names.
  std::string subfolder;
};

struct OverflowAnalysis {
  std::size_t record_count = 0;     ///< of all OpDebug dumps found
  std::vector<Overflow> overflows;  ///< the earliest first
  std::vector<FileError> unreadable;

  /// The dumps behind `overflows`, by subfolder.
  std::map<std::string, std::vector<std::string>> evidence() const;
};

/// Reads the `most` earliest usable OpDebug dumps at any depth of `folder`. Writes nothing. Throws an Error
/// if the folder is unreadable, or if it has such dumps and none is usable.
OverflowAnalysis analyse_overflows(const std::string& folder, std::size_t most, Job& job);

}  // namespace ascendtool::convert
