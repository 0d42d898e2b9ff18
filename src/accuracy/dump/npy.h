#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/io/output_file.h"
#include "tensor/layouts.h"

namespace ascendtool::dump {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Throws a FileError if the file is unreadable.
StoredTensor read_npy(const std::string& path);

/// The NumPy type that holds every value of `type`: itself if NumPy has it.
ElementType numpy_type(ElementType type);

/// Hands over the view's values in pieces: in C order, little-endian, as `numpy_type` of its type.
void write_numpy_values(const TensorView& view, const std::function<void(std::string_view)>& write);

/// Also writes an empty view, of which only type and shape are used.
void write_npy(const TensorView& view, OutputFile& out);

}  // namespace ascendtool::dump
