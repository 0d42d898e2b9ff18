#pragma once

#include <string>

#include "base/io/output_file.h"
#include "tensor/layouts.h"
#include "tensor/view.h"

namespace ascendtool::dump {

/// Reads the one tensor that `torch.save` wrote to `path`, on any device, as a view of the file's bytes. The
/// pickle inside is read as data, and nothing is executed. Throws a FileError for any other content.
///
/// The pickle may have up to 1 MiB, and an entry that was compressed afterwards up to 256 MiB. A view with
/// more elements than its storage, as `expand` makes, may have up to 2^30 elements.
StoredTensor read_torch_tensor(const std::string& path);

/// Returns whether the file starts like one that any version of `torch.save` writes.
bool may_be_torch_file(const File& file);

/// Writes, in pieces, what `torch.save` would write for a contiguous CPU tensor. A type that PyTorch lacks is
/// widened as for NumPy. For an empty view, only the type and shape are used. Throws a FileError.
void write_torch_tensor(const TensorView& view, OutputFile& out);

}  // namespace ascendtool::dump
