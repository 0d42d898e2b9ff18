#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/operators/request.h"
#include "accuracy/diagnosis/gate/outcome.h"
#include "accuracy/diagnosis/omission.h"
#include "accuracy/metrics/value_counts.h"
#include "base/error.h"
#include "base/parallel/job.h"

// A scan finds where NaN, Inf or saturation starts in one run. It needs no goldens.

namespace ascendtool::compare::operators {

using mapping::Direction;

struct ScannedTensor {
  Direction direction = Direction::kOutput;
  std::uint32_t index = 0;
  ElementType type = ElementType::kFloat32;
  Shape stored_shape;
  metrics::AbnormalCounts counts;
};

struct ScannedOperator {
  std::string name;
  std::string type;
  std::vector<ScannedTensor> tensors;  ///< inputs first
  /// An operator is a source if an output is abnormal and no input is.
  bool is_source = false;
  bool has_known_inputs = false;  ///< they were dumped, or the network says what feeds it

  std::string tensor_name(const ScannedTensor& tensor) const;
  bool has_abnormal(Direction direction) const;
};

struct Scan {
  std::vector<ScannedOperator> operators;  ///< in execution order
  std::size_t scanned = 0;
  std::size_t abnormal = 0;
  std::vector<FileError> unreadable;
  std::vector<diagnosis::Omission> omissions;
  /// A failure's row is a position among all scanned tensors.
  std::optional<diagnosis::GateOutcome> gate;

  /// Returns null if there is none.
  const ScannedOperator* first_source() const;
};

/// Returns a phrase such as "3 NaN, 1 Inf".
std::string describe_counts(const metrics::AbnormalCounts& counts);

/// Throws an Error if the input is unusable, or has no tensor to scan.
Scan scan_dumps(const Request& request, Job& job);

/// Does the part of a worker process under --mpi.
void serve_scan(const Request& request, Job& job);

}  // namespace ascendtool::compare::operators
