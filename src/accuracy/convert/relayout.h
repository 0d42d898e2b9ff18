#pragma once

#include <cstdint>
#include <optional>

#include "accuracy/plugin/plugins.h"
#include "tensor/layouts.h"

namespace ascendtool::convert {

/// A filter is converted to FRACTAL_Z in memory, so its size is limited.
inline constexpr std::uint64_t kMaxBlockedFilterBytes = std::uint64_t{1} << 30;

struct LayoutChange {
  Format layout = Format::kND;
  std::optional<Shape> shape;  ///< the result's shape, which overrides the header's original shape
};

/// Returns whether `change_layout` must keep the padding, because no shape says how many channels are real.
bool keeps_padding(const StoredTensor& tensor, const LayoutChange& change, const plugin::Plugins* plugins);

/// Converts the tensor to the requested layout. It prefers a converter of `plugins`, which may be null. An ND
/// tensor has no axes to reorder, and stays ND. Throws a FileError that says why a conversion is impossible.
LogicalTensor change_layout(const StoredTensor& tensor, const LayoutChange& change,
                            const plugin::Plugins* plugins);

}  // namespace ascendtool::convert
