#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/gate/rules.h"
#include "accuracy/mapping/modules/request.h"

// This folder runs comparisons of PyTorch and MindSpore dumps, as msprobe does.

namespace ascendtool::compare::modules {

using mapping::View;

inline constexpr std::int64_t kMaxRanks = 1 << 20;

struct Request : mapping::MatchRequest {
  bool checks_overflow = false;
  bool logs_tensors = false;
  std::optional<double> tolerance;
  diagnosis::GateRequest gates;
};

/// Puts what a compare.json says into the request. Throws a FileError.
void read_input_file(const std::string& path, Request& request, std::vector<std::string>& warnings);

}  // namespace ascendtool::compare::modules
