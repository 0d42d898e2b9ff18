#pragma once

#include "accuracy/compare/operators/run.h"
#include "accuracy/report/answer.h"

// These functions say which tensors of two containers differ, and how.

namespace ascendtool::report::operators {

/// The result must be of two checkpoints, and have a diagnosis.
Answer checkpoint_answer(const compare::operators::Result& result);

/// Returns a clause such as "the matrix is transposed".
std::string describe_difference(const compare::operators::Difference& difference);

void show_differences(const compare::operators::Result& result, Screen& screen);

/// Returns the keys that a result of containers adds to its verdict, or replaces there.
Json differences_json(const compare::operators::Result& result);

}  // namespace ascendtool::report::operators
