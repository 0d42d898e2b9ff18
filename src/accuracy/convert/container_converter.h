#pragma once

#include "accuracy/convert/tensor_writing.h"

namespace ascendtool::convert {

/// Writes each tensor of a container, such as a .safetensors file, as `FILE.NAME.npy` or the like. The errors
/// of single tensors go into the result.
void convert_container(const Source& source, const ConvertContext& context, ConvertedFile& result);

}  // namespace ascendtool::convert
