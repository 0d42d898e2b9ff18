#pragma once

#include <string>
#include <vector>

#include "accuracy/mapping/operators/plain_tensors.h"
#include "accuracy/mapping/operators/request.h"
#include "base/parallel/job.h"

// These functions decide which plain files go together. Each throws an Error if a side has none.

namespace ascendtool::mapping {

/// The files of the two sides that have one key. A side has one file, the shards of a checkpoint, or nothing.
struct FileGroup {
  std::string key;
  std::vector<PlainPath> target;
  std::vector<PlainPath> golden;
  bool is_model = false;            ///< the names of its files say that it is a checkpoint
  std::vector<std::string> rivals;  ///< as in FileSets, for a group that stands alone
};

struct FileGroups {
  std::vector<FileGroup> groups;
  bool ordered_by_name = false;
  std::vector<std::string> rivals;  ///< as in FileSets
};

/// Pairs the files of two folders by their keys, or as --pairs says.
FileGroups group_folders(const PairingRequest& request, Job& job);

/// Pairs a file with another, or with the checkpoint in a folder. The index of shards stands for all of them.
FileGroup group_with_file(const PairingRequest& request, Job& job);

}  // namespace ascendtool::mapping
