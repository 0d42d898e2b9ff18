#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "tensor/layouts.h"

namespace ascendtool::dump {

/// One tensor of a file, as every reader of the format table returns it.
struct NamedTensor {
  /// A device dump has "input:0", "output:0" and so on. The name is empty for the only tensor of a file.
  std::string name;
  /// The name of the element type. It is also set for a type that we cannot decode.
  std::string type_name;
  StoredTensor tensor;
  /// This is set if the tensor is damaged while the rest of the file is readable. `tensor` then has an
  /// obstacle.
  std::optional<FileError> damage;
};

}  // namespace ascendtool::dump
