#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/gate/outcome.h"
#include "accuracy/compare/scanned_dumps.h"
#include "base/parallel/job.h"

// Where NaN, Inf or saturation starts, in one run without goldens.

namespace ascendtool::compare {

struct ScannedOperator {
  std::string name;
  std::string type;
  std::vector<ScannedTensor> tensors;  ///< inputs first
  /// An output is abnormal, and no input is.
  bool is_source = false;

  std::string tensor_name(const ScannedTensor& tensor) const;
  bool has_abnormal(Direction direction) const;
};

struct Scan {
  std::string target_path;
  std::vector<ScannedOperator> operators;  ///< in execution order
  std::size_t scanned = 0;
  std::size_t abnormal = 0;
  std::vector<FileError> unreadable;
  /// The rows of its failures count the scanned tensors.
  std::optional<GateOutcome> gate;

  /// Null if there is none.
  const ScannedOperator* first_source() const;
};

/// "3 NaN, 1 Inf"
std::string describe_counts(const metrics::AbnormalCounts& counts);

/// Throws an Error if the input is unusable, or has no tensor to scan.
Scan scan_dumps(const Request& request, Job& job);

/// The part of the other processes of a job that has peers.
void help_scan(const Request& request, Job& job);

}  // namespace ascendtool::compare
