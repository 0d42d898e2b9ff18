#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "accuracy/dump/pickle.h"
#include "tensor/element_type.h"
#include "tensor/shape.h"

namespace ascendtool::dump {

struct TorchType {
  ElementType type;
  std::string_view dtype;
  std::string_view storage_class;  ///< newer types have none: their storage is untyped
};

/// Null if PyTorch lacks the type.
const TorchType* torch_type_of(ElementType type);

/// What the pickle of a `.pt` file says about its tensor. No number is negative, and there is a stride for
/// each extent; whether the view fits its storage is not checked yet.
struct TorchTensorRecord {
  ElementType type = ElementType::kFloat32;
  std::string storage_key;
  std::uint64_t storage_bytes = 0;
  std::int64_t offset = 0;  ///< in elements, as are the strides
  Shape shape;
  Shape strides;
};

/// Throws a FileError that names `path` unless the pickle is one dense tensor, made from known globals alone.
TorchTensorRecord describe_torch_tensor(const Pickle& pickle, const std::string& path);

}  // namespace ascendtool::dump
