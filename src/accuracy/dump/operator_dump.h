#pragma once

#include <optional>
#include <vector>

#include "accuracy/dump/dump_folder.h"

namespace ascendtool::dump {

struct OperatorDump {
  std::vector<StoredTensor> inputs;
  std::vector<StoredTensor> outputs;
  /// A converted dump has a file for each tensor. These are the errors of the unreadable ones.
  std::vector<FileError> damage;
  bool has_two_files = false;  ///< the device wrote its inputs and its outputs apart
};

// Each of these functions throws a FileError if a file is unreadable.

OperatorDump tensors_of(const DumpFile& file);

/// Reads the operator's latest run. It joins the two files if the device wrote inputs and outputs apart, and
/// the shards if FFTS+ ran the operator in pieces. The inputs of shards have a `skip_reason`, and so does any
/// output that cannot be joined.
OperatorDump read_operator_dump(const DumpEntry& entry, const ReadOptions& options);

/// Removes the files of `run`, which `read_operator_dump` gave for `entry`, so that the run before it is the
/// latest. Returns false if there is none.
bool drop_latest_run(DumpEntry& entry, const OperatorDump& run);

/// `type` is for an array whose file gives none.
StoredTensor read_array(const ArrayEntry& entry, std::optional<ElementType> type = {});

/// Prepares one shard to be read alone. After automatic sharding, the header may give the shapes of the whole
/// operator, so they are replaced by the extents that the attribute lists for `thread`.
DumpFile with_shard_shapes(DumpFile shard, std::uint64_t thread);

}  // namespace ascendtool::dump
