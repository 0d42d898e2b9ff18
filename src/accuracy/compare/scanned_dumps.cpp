#include "accuracy/compare/scanned_dumps.h"

#include "accuracy/compare/row_fields.h"
#include "accuracy/dump/operator_dump.h"
#include "base/parallel/shared_map.h"
#include "tensor/align.h"

namespace ascendtool::dump {

ASCENDTOOL_ALL_FIELDS(DumpEntry, stem, type, timestamp, paths, may_be_sharded)
const std::vector<std::string>& input_files(const DumpEntry& entry) { return entry.paths; }

}  // namespace ascendtool::dump

namespace ascendtool::compare {

ASCENDTOOL_ALL_FIELDS(ScannedTensor, port, type, stored_shape, counts)
ASCENDTOOL_ALL_FIELDS(ScannedDump, tensors, unreadable)

namespace {

/// Reading in storage order is faster, so the padding is left out only where something was found.
metrics::AbnormalCounts count_without_padding(const StoredTensor& tensor, Workers& workers) {
  const metrics::AbnormalCounts stored = metrics::count_abnormal(tensor.view, workers);
  if (!stored.any() || is_plain(tensor.format.value_or(Format::kND))) return stored;
  const std::optional<LogicalTensor> restored = restore(tensor, {&tensor.original_shape, 1}, std::nullopt);
  return restored ? metrics::count_abnormal(restored->view, workers) : stored;
}

void scan_tensors(const std::vector<StoredTensor>& tensors, Direction direction, Workers& workers,
                  ScannedDump& scanned) {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const StoredTensor& tensor = tensors[i];
    if (!tensor.obstacle.empty()) continue;
    scanned.tensors.push_back({{direction, static_cast<std::int64_t>(i)},
                               tensor.view.type,
                               tensor.view.shape,
                               count_without_padding(tensor, workers)});
  }
}

ScannedDump scan_entry(const dump::DumpEntry& entry, dump::DumpVersion version, Workers& workers) {
  try {
    const dump::OperatorDump dump = dump::read_operator_dump(entry, version);
    ScannedDump scanned;
    scan_tensors(dump.inputs, Direction::kInput, workers, scanned);
    scan_tensors(dump.outputs, Direction::kOutput, workers, scanned);
    return scanned;
  } catch (const FileError& error) {
    return {.unreadable = error};
  }
}

}  // namespace

std::vector<ScannedDump> scan_entries(const std::vector<dump::DumpEntry>& entries, dump::DumpVersion version,
                                      Job& job) {
  const auto scan = [&](const dump::DumpEntry& entry) { return scan_entry(entry, version, job.workers); };
  return map_shared(job, entries, scan, job.progress);
}

void serve_entries(dump::DumpVersion version, Job& job) {
  serve_shared<dump::DumpEntry>(
      job, [&](const dump::DumpEntry& entry) { return scan_entry(entry, version, job.workers); });
}

}  // namespace ascendtool::compare
