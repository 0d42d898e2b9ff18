#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/mapping/operators/network.h"
#include "accuracy/mapping/operators/row.h"

// These functions decide which operators of a network get rows, and under what names.

namespace ascendtool::mapping {

struct PlannedOperator {
  std::size_t op = 0;
  /// If set, nothing in its group can be compared, and it gets a bare row even if it has a dump.
  bool bare = false;
};

/// The timestamp of each operator's dump, where it has one.
using DumpTimes = std::vector<std::optional<std::uint64_t>>;

std::vector<PlannedOperator> operators_with_rows(const Network& network, const Group& group,
                                                 const DumpTimes& times);

struct GroupLabels {
  std::string target;
  std::string golden;
};

GroupLabels labels_of(const Network& network, const Group& group);

/// Returns each operator's position in execution order.
std::vector<std::size_t> execution_positions(const Network& network);

/// Returns the operators in execution order.
std::vector<OperatorInfo> describe_operators(const Network& network, const dump::DumpFolder& target);

}  // namespace ascendtool::mapping
