#pragma once

#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/omission.h"

// Two models may be built differently, so a call without a partner is not always missing. docs/gates.md has
// the rules.

namespace ascendtool::compare::modules {

inline bool is_result_tensor(const dump::Item& item) {
  return item.form->is_tensor() && item.form->is_result();
}

/// Returns whether a call gives a tensor that is more than its input again.
bool computes(const Node& node);

/// Adds the calls that one side has and the other should have, and a final output that has no partner.
void add_missing_calls(const Result& result, std::vector<diagnosis::Omission>& omissions);

}  // namespace ascendtool::compare::modules
