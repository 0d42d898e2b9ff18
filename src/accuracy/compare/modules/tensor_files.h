#pragma once

#include <span>

#include "accuracy/compare/modules/result.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// Measures each pair of tensors that has two files. One that is unreadable goes to its result's
/// `unreadable`, and marks its pair.
void compare_tensor_files(std::span<Result> results, Job& job, const Progress& progress);

/// For a helper.
void serve_tensor_files(Job& job);

/// The largest finite value of the type that the item was computed in; infinite unless that is a narrow
/// float.
double saturation_of(const dump::Item& item);

}  // namespace ascendtool::compare::modules
