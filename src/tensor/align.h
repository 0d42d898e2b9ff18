#pragma once

#include <optional>
#include <string>
#include <variant>

#include "tensor/layouts.h"

namespace ascendtool {

/// The network records this about a tensor as it was before the compiler changed its layout.
struct Origin {
  std::optional<Format> format;
  Shape shape;
};

/// The elements of these two tensors correspond in row-major order. Their counts are equal, but their shapes
/// may differ.
struct AlignedPair {
  LogicalTensor target;
  LogicalTensor golden;
  std::optional<Shape> cropped_from;  ///< the target's shape, if it was cropped to the golden's
};

struct Misalignment {
  bool layout_unknown = false;  ///< If this is false, the shapes differ.
  std::string reason;           ///< a message that names both files
};

using Alignment = std::variant<AlignedPair, Misalignment>;

/// Restores both tensors, converts the target to the golden's layout, and matches the shapes.
Alignment align(const StoredTensor& target, const StoredTensor& golden, const Origin& origin);

}  // namespace ascendtool
