#pragma once

#include <span>

#include "accuracy/dump/operator_dump.h"

namespace ascendtool::dump {

/// The tensors of an operator that FFTS+ ran in pieces, from its dump files in their order. No data is moved.
/// The inputs, and any output that cannot be joined, have an obstacle. Throws a FileError.
OperatorDump join_shards(std::span<const DumpFile> shards);

/// One shard by itself. The header of an automatic cut may give the whole operator's shapes, so they are
/// replaced by the extents that its attribute lists for `thread`. Throws a FileError.
DumpFile with_shard_shapes(DumpFile shard, std::uint64_t thread);

}  // namespace ascendtool::dump
