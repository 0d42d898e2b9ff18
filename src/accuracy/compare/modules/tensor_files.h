#pragma once

#include <span>
#include <string>

#include "accuracy/compare/modules/result.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// Measures each pair of tensors that has two files, and replays each call that has a formula. An unreadable
/// file is added to its result's `unreadable`, and marks its pair.
void examine_tensor_files(std::span<Result> results, Job& job, const Progress& progress);

/// Opens a pair's files again. Returns nothing if it has none, or if they cannot be measured. Throws a
/// FileError.
std::optional<diagnosis::OpenPair> open_tensor_files(const Result& result, NodeId id, const ItemPair& pair);

/// Does the part of a worker process under --mpi.
void serve_tensor_files(Job& job);

}  // namespace ascendtool::compare::modules
