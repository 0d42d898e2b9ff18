#pragma once

#include <vector>

#include "accuracy/dump/dump_folder.h"
#include "accuracy/mapping/operators/network.h"

// These functions say which dumps a complete run of a network leaves. Their lists are in the order of the
// file.

namespace ascendtool::mapping {

/// Returns whether it is normal for the operator to leave no dump.
bool is_never_dumped(const Operator& op);

/// Returns whether the operator's outputs reach memory, and are tensors of the original model.
bool has_golden_outputs(const Operator& op);

/// Marks the operators that compute the outputs of the model.
std::vector<bool> find_final_operators(const Network& network);

/// Marks the operators whose dumps a comparison needs, and `target` lacks. `finals` is the result of
/// `find_final_operators`.
std::vector<bool> find_missing_dumps(const Network& network, const std::vector<bool>& finals,
                                     const dump::DumpFolder& target);

}  // namespace ascendtool::mapping
