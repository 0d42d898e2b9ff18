#pragma once

#include <string>
#include <vector>

#include "accuracy/dump/formats/format_table.h"

namespace ascendtool::dump {

bool is_npz_file(const File& file);

/// Lists the arrays that `numpy.savez` or `savez_compressed` wrote, and reads only their headers. Throws a
/// FileError if the archive as a whole is unreadable.
std::vector<NamedTensor> read_npz(const std::string& path);

}  // namespace ascendtool::dump
