#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/gate/rules.h"
#include "accuracy/mapping/operators/request.h"
#include "accuracy/plugin/plugins.h"

// This folder runs comparisons of operator dumps and of plain tensor files, as msaccucmp does.

namespace ascendtool::compare::operators {

/// All that a user can ask of a comparison. An empty path or text was not given.
struct Request : mapping::PairingRequest {
  std::vector<std::string> algorithms;
  std::string algorithm_options;
  std::string plugin_folder;
  double plugin_timeout_seconds = plugin::kDefaultTimeoutSeconds;
  std::int64_t max_bytes = 0;
  bool detect_overflow = false;

  std::optional<double> tolerance;
  bool details = false;  ///< whether to find where inside the worst tensors the error lies
  diagnosis::GateRequest gates;
};

}  // namespace ascendtool::compare::operators
