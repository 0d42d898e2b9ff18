#pragma once

#include "base/io/output_file.h"
#include "tensor/view.h"

namespace ascendtool::dump {

/// Writes what `torch.save` would for a contiguous CPU tensor, in pieces. A type that PyTorch lacks is
/// widened as for NumPy. Of an empty view only type and shape are used. Throws a FileError.
void write_torch_tensor(const TensorView& view, OutputFile& out);

}  // namespace ascendtool::dump
