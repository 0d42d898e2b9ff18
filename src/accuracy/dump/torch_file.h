#pragma once

#include <string>
#include <string_view>

#include "tensor/layouts.h"

namespace ascendtool::dump {

/// The one tensor that `torch.save` wrote to `path`, from whatever device, as a view of the file's bytes.
/// The pickle inside is read as data: nothing is executed. Any other content is a FileError.
///
/// Limits: 1 MiB of pickle; 256 MiB for an entry that was compressed afterwards; and 2^30 elements for a view
/// that has more of them than its storage, as `expand` makes.
StoredTensor read_torch_tensor(const std::string& path);

/// Whether a file with these first bytes may come from `torch.save`, of any version.
bool starts_like_torch_file(std::string_view head);

}  // namespace ascendtool::dump
