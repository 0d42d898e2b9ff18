#pragma once

#include <string>
#include <vector>

#include "accuracy/dump/formats/format_table.h"

namespace ascendtool::dump {

bool is_safetensors_file(const File& file);

/// Lists the tensors as views of the file's bytes. Writers sort them by type and name, so the file's order
/// means nothing, and the result is in the natural order of the names. Throws a FileError if the header is
/// unreadable.
std::vector<NamedTensor> read_safetensors(const std::string& path);

}  // namespace ascendtool::dump
