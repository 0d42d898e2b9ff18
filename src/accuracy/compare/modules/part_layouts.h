#pragma once

#include <vector>

#include "accuracy/compare/modules/result.h"
#include "base/parallel/workers.h"

namespace ascendtool::compare::modules {

/// Finds from the tensors how each fused layer lays out its parts, and fills in `result.part_layouts`.
void find_part_layouts(Result& result, Workers& workers);

/// Returns the joined node of a target node and its partner, or null if neither is one.
const Node* joined_side(const Result& result, NodeId id);

/// Returns null unless the node is a fused or joined layer whose layout is known.
const PartLayout* layout_of(const Result& result, NodeId id);

/// Reads the elements along one axis, at position 0 of all others. Throws a FileError.
std::vector<double> read_line(const std::string& path, std::size_t axis);

}  // namespace ascendtool::compare::modules
