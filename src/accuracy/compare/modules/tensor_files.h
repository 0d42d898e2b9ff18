#pragma once

#include <span>
#include <string>

#include "accuracy/compare/modules/result.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// Old dumpers write -1 for a tensor that they did not save.
inline bool has_file(const dump::Item& item) { return !item.text.empty() && item.text != "-1"; }

/// Returns an empty text if the dumper did not save the tensor.
std::string tensor_path(const ModuleTree& tree, const dump::Item& item);

/// Measures each pair of tensors that has two files, and replays each call that has a formula. An unreadable
/// file is added to its result's `unreadable`, and marks its pair.
void examine_tensor_files(std::span<Result> results, Job& job, const Progress& progress);

/// Opens a pair's files again. Returns nothing if it has none, or if they cannot be measured. Throws a
/// FileError.
std::optional<diagnosis::OpenPair> open_tensor_files(const Result& result, const ItemPair& pair);

/// Does the part of a worker process under --mpi.
void serve_tensor_files(Job& job);

}  // namespace ascendtool::compare::modules
