#pragma once

#include <vector>

#include "accuracy/dump/dump_folder.h"

namespace ascendtool::dump {

struct OperatorDump {
  std::vector<StoredTensor> inputs;
  std::vector<StoredTensor> outputs;
};

// Each throws a FileError if a file is unreadable.

OperatorDump tensors_of(const DumpFile& file);

/// The shards of an FFTS+ operator come joined.
OperatorDump read_operator_dump(const DumpEntry& entry, DumpVersion version);

StoredTensor read_array(const ArrayEntry& entry);

}  // namespace ascendtool::dump
