#include "accuracy/mapping/operators/network_rows.h"

#include <algorithm>

#include "accuracy/mapping/operators/expected_dumps.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

/// Between its first and last operator, the data of an L1 group never reaches memory.
std::vector<std::size_t> ends_of_l1_group(const Network& network, std::vector<std::size_t> dumped,
                                          const DumpTimes& times) {
  if (dumped.empty()) return {};
  sort_stably(dumped, {}, [&](std::size_t op) { return times[op]; });
  const std::vector<Operator>& operators = network.operators();
  if (operators[dumped.front()].origins == operators[dumped.back()].origins) return {dumped.back()};
  return {dumped.front(), dumped.back()};
}

}  // namespace

std::vector<PlannedOperator> operators_with_rows(const Network& network, const Group& group,
                                                 const DumpTimes& times) {
  const std::vector<Operator>& operators = network.operators();
  std::vector<std::size_t> members = group.members;
  std::erase_if(members, [&](std::size_t op) { return operators[op].filtered; });
  if (members.empty()) return {};
  const std::size_t first = members.front();
  if (group.members.size() == 1) return {{first}};

  std::erase_if(members, [&](std::size_t op) { return !times[op] || (operators[op].inner && !group.is_l1); });
  if (group.is_l1) members = ends_of_l1_group(network, std::move(members), times);
  if (members.empty()) return {{first, true}};
  std::vector<PlannedOperator> planned;
  planned.reserve(members.size());
  for (const std::size_t op : members) planned.push_back({op});
  return planned;
}

GroupLabels labels_of(const Network& network, const Group& group) {
  std::vector<std::string> origin_lists;
  std::vector<std::string> member_lists;
  for (const std::size_t member : group.members) {
    const Operator& op = network.operators()[member];
    std::string origins = join(op.origins, ",");
    const auto known = std::ranges::find(origin_lists, origins);
    if (known == origin_lists.end()) {
      origin_lists.push_back(std::move(origins));
      member_lists.push_back(op.name);
    } else {
      member_lists[static_cast<std::size_t>(known - origin_lists.begin())] += "," + op.name;
    }
  }
  return {join(member_lists, ","), join(origin_lists, ",")};
}

std::vector<std::size_t> execution_positions(const Network& network) {
  const std::vector<std::size_t>& order = network.execution_order();
  std::vector<std::size_t> positions(order.size());
  for (std::size_t position = 0; position < order.size(); ++position) positions[order[position]] = position;
  return positions;
}

std::vector<OperatorInfo> describe_operators(const Network& network, const dump::DumpFolder& target) {
  const std::vector<std::size_t> positions = execution_positions(network);
  const std::vector<bool> finals = find_final_operators(network);
  const std::vector<bool> missing = find_missing_dumps(network, finals, target);
  std::vector<OperatorInfo> described;
  described.reserve(positions.size());
  for (const std::size_t index : network.execution_order()) {
    const Operator& op = network.operators()[index];
    OperatorInfo& info =
        described.emplace_back(OperatorInfo{op.name, op.type, join(op.origins, ","), op.inserted});
    info.lacks_dump = missing[index];
    info.has_golden_outputs = has_golden_outputs(op);
    info.is_final = finals[index];
    for (const Input& input : op.inputs) {
      if (input.producer) info.producers.push_back({positions[*input.producer], input.output});
    }
  }
  return described;
}

}  // namespace ascendtool::mapping
