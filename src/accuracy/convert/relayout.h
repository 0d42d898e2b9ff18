#pragma once

#include <cstdint>
#include <optional>

#include "accuracy/plugin/plugins.h"
#include "tensor/layouts.h"

namespace ascendtool::convert {

/// A filter is put into FRACTAL_Z blocks in memory, and so has a limit.
inline constexpr std::uint64_t kMaxBlockedFilterBytes = std::uint64_t{1} << 30;

struct LayoutChange {
  Format target = Format::kND;
  std::optional<Shape> shape;  ///< of the result, in place of the header's original shape
};

/// Whether `change_layout` has no shape that tells the tensor's channels from their padding.
bool keeps_padding(const StoredTensor& tensor, const LayoutChange& change, const plugin::Plugins* plugins);

/// The tensor in the target layout, through a converter of `plugins` (which may be null) if there is one. An
/// ND tensor has no axes to reorder, and stays ND. Throws a FileError that says why it cannot be done.
LogicalTensor change_layout(const StoredTensor& tensor, const LayoutChange& change,
                            const plugin::Plugins* plugins);

}  // namespace ascendtool::convert
