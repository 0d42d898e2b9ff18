#pragma once

#include <optional>
#include <string>
#include <variant>

#include "tensor/layouts.h"

namespace ascendtool {

/// What the network says about a tensor before the compiler changed its layout.
struct Origin {
  std::optional<Format> format;
  Shape shape;
};

/// Two tensors whose elements pair up in row-major order. Their counts are equal; their shapes may differ.
struct AlignedPair {
  LogicalTensor target;
  LogicalTensor golden;
  std::optional<Shape> cropped_from;  ///< target's shape, if it had to be cut down to the golden's
};

struct Misalignment {
  bool layout_unknown = false;  ///< otherwise the shapes differ
  std::string reason;           ///< names both files
};

using Alignment = std::variant<AlignedPair, Misalignment>;

/// Restores both tensors, brings target to the golden's layout, and matches the shapes.
Alignment align(const StoredTensor& target, const StoredTensor& golden, const Origin& origin);

}  // namespace ascendtool
