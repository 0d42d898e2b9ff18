#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "accuracy/dump/formats/packed_bytes.h"
#include "base/io/output_file.h"
#include "tensor/layouts.h"

namespace ascendtool::dump {

bool is_npy_file(const File& file);

/// Says how NumPy has stored the values of an array.
struct ArrayOrder {
  bool is_fortran = false;
  bool is_big_endian = false;
};
TensorView array_view(ElementType type, Storage storage, const Shape& shape, ArrayOrder order);

// These three throw a FileError if the array is unreadable. An array of bytes without a type, which is how
// NumPy saves bfloat16, has `is_untyped` and a `skip_reason`.

NamedTensor read_packed_array(const PackedBytes& bytes);
NamedTensor read_npy_file(const std::string& path);
StoredTensor read_npy(const std::string& path);

/// Gives such an array its type, if the size of the type fits. Any other tensor is unchanged.
void give_type(StoredTensor& array, ElementType type);

/// Returns `type` if NumPy has it, and otherwise a NumPy type that holds all its values.
ElementType numpy_type(ElementType type);

/// Passes the values to `write` in pieces. They are in C order and little-endian, and have the view's
/// `numpy_type`.
void write_numpy_values(const TensorView& view, const std::function<void(std::string_view)>& write);

/// The view may be empty. Only its type and shape are used then.
void write_npy(const TensorView& view, OutputFile& out);

}  // namespace ascendtool::dump
