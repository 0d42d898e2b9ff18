#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/io/file.h"

namespace ascendtool::model {

inline constexpr std::string_view kOmMagic = "IMOD";

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Finds the `ModelDef` of each model in an `.om` file. Reads only the header and the partition tables.
/// Throws a FileError.
std::vector<ByteRange> find_graph_partitions(const File& file);

}  // namespace ascendtool::model
