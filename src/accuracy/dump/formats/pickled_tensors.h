#pragma once

#include <string>
#include <vector>

#include "accuracy/dump/formats/pickle.h"

namespace ascendtool::dump {

struct PickledTensor {
  /// The keys and positions that lead to the tensor, joined by dots. It is empty for the root.
  std::string name;
  const PickleValue* value = nullptr;
};

/// Finds the tensors in dictionaries, lists, tuples and the attributes of objects, at any depth and in the
/// order of saving. Other values are passed over. Time is linear in the pickle's length. Throws a FileError
/// for `path`.
std::vector<PickledTensor> find_pickled_tensors(const Pickle& pickle, const std::string& path);

}  // namespace ascendtool::dump
