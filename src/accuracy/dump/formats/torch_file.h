#pragma once

#include <string>
#include <vector>

#include "accuracy/dump/formats/format_table.h"
#include "base/io/output_file.h"
#include "tensor/view.h"

namespace ascendtool::dump {

/// Lists the tensors that `torch.save` wrote to `path`, on any device, as views of the file's bytes. The
/// pickle inside is read as data, and nothing is executed. Throws a FileError if the file as a whole is
/// unreadable.
///
/// A view with more elements than its storage, as `expand` makes, may have up to 2^30 elements.
std::vector<NamedTensor> read_torch_file(const std::string& path);

/// Writes, in pieces, what `torch.save` would write for a contiguous CPU tensor. A type that PyTorch lacks is
/// widened as for NumPy. For an empty view, only the type and shape are used. Throws a FileError.
void write_torch_tensor(const TensorView& view, OutputFile& out);

}  // namespace ascendtool::dump
