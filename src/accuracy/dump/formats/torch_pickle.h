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
};

/// Throws a FileError that names `path`, unless the pickle is one dense tensor and uses only known globals.
TorchTensorRecord describe_torch_tensor(const Pickle& pickle, const std::string& path);

}  // namespace ascendtool::dump
