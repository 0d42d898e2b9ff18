#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/row.h"
#include "accuracy/mapping/operators/network.h"

// Which operators of a network get rows, and under what names.

namespace ascendtool::compare {

struct PlannedOperator {
  std::size_t op = 0;
  /// It stands for a group of which nothing can be compared, whatever it has dumped itself.
  bool bare = false;
};

/// The timestamp of each operator's dump, where it has one.
using DumpTimes = std::vector<std::optional<std::uint64_t>>;

std::vector<PlannedOperator> operators_with_rows(const mapping::Network& network, const mapping::Group& group,
                                                 const DumpTimes& times);

struct GroupLabels {
  std::string target;
  std::string golden;
};

GroupLabels labels_of(const mapping::Network& network, const mapping::Group& group);

/// Whether it is normal for the operator to leave no dump.
bool is_never_dumped(const mapping::Operator& op);

/// For each operator, its position in execution order.
std::vector<std::size_t> execution_positions(const mapping::Network& network);

/// In execution order.
std::vector<OperatorInfo> describe_operators(const mapping::Network& network);

}  // namespace ascendtool::compare
