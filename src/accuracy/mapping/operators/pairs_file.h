#pragma once

#include <string>
#include <vector>

#include "accuracy/mapping/operators/request.h"

namespace ascendtool::mapping {

/// One line of --pairs. Each path starts at its side's folder.
struct FilePair {
  std::string target;
  std::string golden;
};

/// Throws a FileError if the list is unusable, or if a folder has none of its files.
std::vector<FilePair> read_listed_pairs(const PairingRequest& request);

}  // namespace ascendtool::mapping
