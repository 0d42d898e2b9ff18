#pragma once

#include <optional>
#include <vector>

#include "accuracy/compare/row.h"
#include "accuracy/metrics/value_counts.h"
#include "base/parallel/job.h"

// Counting the abnormal values of dumps, on all threads and processes of a job.

namespace ascendtool::compare {

struct ScannedTensor {
  Port port;
  ElementType type = ElementType::kFloat32;
  Shape stored_shape;
  metrics::AbnormalCounts counts;
};

struct ScannedDump {
  std::vector<ScannedTensor> tensors;  ///< inputs first
  std::optional<FileError> unreadable;
};

std::vector<ScannedDump> scan_entries(const std::vector<dump::DumpEntry>& entries, dump::DumpVersion version,
                                      Job& job);

/// For a helper.
void serve_entries(dump::DumpVersion version, Job& job);

}  // namespace ascendtool::compare
