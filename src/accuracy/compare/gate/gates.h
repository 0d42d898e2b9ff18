#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "accuracy/compare/columns.h"
#include "accuracy/compare/gate/baseline.h"
#include "accuracy/compare/gate/outcome.h"
#include "accuracy/compare/gate/rules.h"
#include "accuracy/compare/result.h"

namespace ascendtool::compare {

inline constexpr std::array kOperatorEvents{Event::kDivergence, Event::kOverflow, Event::kUnmatched};

struct BaselineGate {
  std::vector<Baseline> baselines;
  Column distance;
  double factor = 0;
  /// --device or --step chose a part of a batch, so a result may be missing on purpose.
  bool is_partial_batch = false;
};

struct Gates {
  Rules rules;
  std::map<std::string, Column> columns;  ///< those that the rules name
  std::optional<BaselineGate> baseline;
};

/// Reads and checks all that the gates need, before any time is spent on measuring. `result_names` are those
/// of the results to come, and none where there will be a single tensor. Nothing if no gate was asked for.
/// Throws an Error.
std::optional<Gates> prepare_gates(const Request& request, const std::vector<std::string>& result_names,
                                   Columns& columns);

GateOutcome apply_gates(const Gates& gates, const std::vector<Result>& results, Job& job);

}  // namespace ascendtool::compare
