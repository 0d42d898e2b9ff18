#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "accuracy/dump/plain_files.h"

// A large checkpoint is saved in shards, such as model-00001-of-00003.safetensors, and an index that lists
// them.

namespace ascendtool::dump {

/// Hugging Face saves the weights under this key, with `pytorch_` before it if they are pickled.
inline constexpr std::string_view kModelKey = "model";

/// One plain file, or all shards of one checkpoint.
struct FileSet {
  PlainFile first;                 ///< its key is that of the whole set
  std::vector<std::string> names;  ///< relative to their folder; a shard that should be there may be missing
  bool is_sharded = false;
  bool has_index = false;
};

struct FileSets {
  std::vector<FileSet> sets;  ///< one for each key, in execution order as far as it is known
  bool ordered_by_time = false;
  std::vector<std::string> warnings;
  std::vector<std::string>
      rivals;  ///< "A and B" for two saves of one checkpoint, if nothing tells which is meant
};

/// Returns whether this is a name such as `model.safetensors.index.json`.
bool is_shard_index_name(std::string_view file_name);

/// Returns the shards that an index lists. Throws a FileError.
FileSet read_shard_index(const std::string& path);

/// Returns the sub-folders that hold tensor files of their own.
std::vector<std::string> folders_with_tensors(const std::string& folder);

/// Lists the plain files directly in a folder. Throws a FileError if it cannot be listed.
FileSets list_file_sets(const std::string& folder);

}  // namespace ascendtool::dump
