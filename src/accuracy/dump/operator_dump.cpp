#include "accuracy/dump/operator_dump.h"

#include "accuracy/dump/npy.h"
#include "accuracy/dump/shards.h"
#include "base/error.h"

namespace ascendtool::dump {

OperatorDump tensors_of(const DumpFile& file) {
  OperatorDump dump;
  dump.inputs.reserve(file.inputs.size());
  dump.outputs.reserve(file.outputs.size());
  for (const TensorRecord& record : file.inputs) dump.inputs.push_back(tensor_of(record, file.path));
  for (const TensorRecord& record : file.outputs) dump.outputs.push_back(tensor_of(record, file.path));
  return dump;
}

OperatorDump read_operator_dump(const DumpEntry& entry, DumpVersion version) {
  if (!entry.may_be_sharded) return tensors_of(read_dump_file(entry.paths.front(), version));
  std::vector<DumpFile> shards;
  shards.reserve(entry.paths.size());
  for (const std::string& path : entry.paths) shards.push_back(read_dump_file(path, version));
  return join_shards(shards);
}

StoredTensor read_array(const ArrayEntry& entry) {
  if (!entry.is_dump_file) return read_npy(entry.path);
  const DumpFile file = read_dump_file(entry.path, DumpVersion::kOneOrTwo);
  if (file.outputs.empty()) throw FileError(entry.path, "holds no output");
  StoredTensor tensor = tensor_of(file.outputs.front(), entry.path);
  if (is_plain(file.outputs.front().format)) tensor.format.reset();
  return tensor;
}

}  // namespace ascendtool::dump
