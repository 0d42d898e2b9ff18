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

/// Where an `.om` file has the `ModelDef` of each of its models. Reads the header and the tables alone.
/// Throws a FileError.
std::vector<ByteRange> find_graph_partitions(const File& file);

}  // namespace ascendtool::model
