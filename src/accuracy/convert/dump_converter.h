#pragma once

#include "accuracy/convert/tensor_writing.h"

namespace ascendtool::convert {

/// Writes the files of one dump under msaccucmp's names. The errors of single tensors go into the result.
void convert_dump(const Source& source, const ConvertContext& context, ConvertedFile& result);

}  // namespace ascendtool::convert
