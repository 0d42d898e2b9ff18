#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/dump/formats/format_table.h"

// These functions list the tensors of plain files, and pair them by their names inside the files.

namespace ascendtool::mapping {

/// A file that is just one tensor gives it this name, as does a tuple its first element. So those two pair
/// up.
inline constexpr std::string_view kFirstTensor = "0";

struct PlainTensor {
  std::string name;       ///< inside its file
  std::string file_name;  ///< as the result shows it
  std::string path;
  /// The index of a container is read once, and its file is closed. This is null for any other file.
  std::shared_ptr<const dump::NamedTensor> listed;
  /// Tied weights have the same place in their file. It is empty if it is not known.
  std::string place;
  bool is_unreadable_file = false;  ///< it stands for all the tensors of its file
  bool has_order = true;            ///< false if its file does not keep the order of its tensors

  bool is_named() const { return listed && !listed->name.empty(); }
};

struct PlainPair {
  std::string key;
  std::optional<PlainTensor> target;
  std::optional<PlainTensor> golden;
  std::string note;
};

struct PlainPath {
  std::string file_name;
  std::string path;
};

/// Lists the tensors of one file, or of the shards of one checkpoint, under distinct names. It throws
/// nothing.
std::vector<PlainTensor> list_plain_tensors(const std::vector<PlainPath>& files);

struct NamePairs {
  /// These have the target's order, and then what only the golden has. Each key is a name inside the files.
  std::vector<PlainPair> pairs;
  std::vector<std::string> notes;
};

NamePairs pair_by_name(const std::vector<PlainTensor>& target, const std::vector<PlainTensor>& golden);

/// Tells by its name whether a tensor is a weight of a model, or the state of an optimiser.
bool is_weight_name(std::string_view name);

}  // namespace ascendtool::mapping
