#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "accuracy/dump/formats/pickle.h"
#include "tensor/element_type.h"
#include "tensor/shape.h"

namespace ascendtool::dump {

struct TorchType {
  ElementType type;
  std::string_view dtype;
  std::string_view storage_class;  ///< It is empty for newer types, whose storage is untyped.
};

/// Returns null if PyTorch lacks the type.
const TorchType* torch_type_of(ElementType type);

/// The pickle of a `.pt` file describes its tensor like this. No number is negative, and each extent has a
/// stride. We have not yet checked that the view fits its storage.
struct TorchTensorRecord {
  ElementType type = ElementType::kFloat32;
  std::string storage_key;
  std::uint64_t storage_bytes = 0;
  std::int64_t offset = 0;  ///< The offset and the strides count elements.
  Shape shape;
  Shape strides;
  /// This names a type that we cannot decode. `type` is then an integer of the same size.
  std::string_view opaque_type;
};

/// Returns whether the value is a tensor or an array of any kind, even one that we cannot read.
bool is_pickled_tensor(const PickleValue& value);

/// Throws an UnsupportedError that names `path` unless the value is a dense tensor, and a FileError if it is
/// damaged.
TorchTensorRecord describe_torch_tensor(const PickleValue& value, const std::string& path);

/// Works like `describe_torch_tensor` for a persistent id, of which it gives only the type and the storage.
TorchTensorRecord describe_torch_storage(const PickleValue& id, const std::string& path);

}  // namespace ascendtool::dump
