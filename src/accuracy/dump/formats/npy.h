#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/io/output_file.h"
#include "tensor/layouts.h"

namespace ascendtool::dump {

bool is_npy_file(const File& file);

/// Throws a FileError if the file is unreadable.
StoredTensor read_npy(const std::string& path);

/// Returns `type` if NumPy has it, and otherwise a NumPy type that holds all its values.
ElementType numpy_type(ElementType type);

/// Passes the values to `write` in pieces. They are in C order and little-endian, and have the view's
/// `numpy_type`.
void write_numpy_values(const TensorView& view, const std::function<void(std::string_view)>& write);

/// The view may be empty. Only its type and shape are used then.
void write_npy(const TensorView& view, OutputFile& out);

}  // namespace ascendtool::dump
