#include "accuracy/mapping/operators/expected_dumps.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "accuracy/mapping/operators/quantisation.h"

namespace ascendtool::mapping {
namespace {

/// Operators of these types give their first input another name or shape.
constexpr auto kViewTypes = std::to_array<std::string_view>(
    {"Reshape", "ReFormat", "Squeeze", "SqueezeV2", "SqueezeV3", "Unsqueeze", "UnsqueezeV2", "UnsqueezeV3",
     "ExpandDims", "FlattenV2", "Bitcast", "Identity", "MemcpyAsync", "StopGradient"});

/// Operators of these types run only some of their subgraphs.
constexpr auto kBranchingTypes = std::to_array<std::string_view>(
    {"If", "StatelessIf", "Case", "StatelessCase", "While", "StatelessWhile"});

/// Operators of these types hold data, or steer the streams, so they compute nothing.
constexpr auto kTypesWithoutKernel = std::to_array<std::string_view>(
    {"Data",        "AippData",           "RefData",         "Input",           "Const",
     "Constant",    "FileConstant",       "Variable",        "NetOutput",       "NoOp",
     "PhonyConcat", "PhonySplit",         "Shape",           "PartitionedCall", "Send",
     "Recv",        "StreamActive",       "StreamSwitch",    "StreamMerge",     "LabelSet",
     "LabelGotoEx", "LabelSwitchByIndex", "AtomicAddrClean", "MemSet"});

bool is_one_of(std::span<const std::string_view> types, const Operator& op) {
  return std::ranges::find(types, op.type) != types.end();
}

/// Returns the operator that computed the values which `position` passes on.
std::size_t behind_views(const std::vector<Operator>& operators, std::size_t position) {
  // The count ends the walk in a damaged network that has a cycle.
  for (std::size_t steps = 0; steps < operators.size() && is_one_of(kViewTypes, operators[position]);
       ++steps) {
    const std::vector<Input>& inputs = operators[position].inputs;
    if (inputs.empty()) break;
    position = inputs.front().producer.value_or(position);
  }
  return position;
}

}  // namespace

bool is_never_dumped(const Operator& op) {
  return op.has_no_task || is_one_of(kTypesWithoutKernel, op) || is_one_of(kViewTypes, op) ||
         is_one_of(kBranchingTypes, op);
}

bool has_golden_outputs(const Operator& op) {
  // Only the inputs of the first operator of an L1 group, and the outputs of its last, reach memory.
  return !op.inner && !op.filtered && op.l1_group.empty() && !has_quantised_outputs(op);
}

std::vector<bool> find_final_operators(const Network& network) {
  const std::vector<Operator>& operators = network.operators();
  std::vector<bool> finals(operators.size());
  for (const Operator& op : operators) {
    if (op.type != "NetOutput" || op.graph != 0) continue;
    for (const Input& input : op.inputs) {
      if (!input.producer) continue;
      const std::size_t source = behind_views(operators, *input.producer);
      finals[source] = !is_never_dumped(operators[source]);
    }
  }
  return finals;
}

std::vector<bool> find_missing_dumps(const Network& network, const std::vector<bool>& finals,
                                     const dump::DumpFolder& target) {
  const std::vector<Operator>& operators = network.operators();
  std::vector<bool> is_dumped(operators.size());
  std::set<std::size_t> dumped_graphs{0};
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const std::string& name = operators[i].name;
    is_dumped[i] =
        target.has_dumps() ? target.find_dump(name) != nullptr : target.find_array(name, 0) != nullptr;
    if (is_dumped[i]) dumped_graphs.insert(operators[i].graph);
  }
  // A model with a dynamic batch size has a branch for each size, and a run takes only one of them.
  const bool has_branches =
      std::ranges::any_of(operators, [](const Operator& op) { return is_one_of(kBranchingTypes, op); });

  std::vector<bool> missing(operators.size());
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const Operator& op = operators[i];
    if (is_dumped[i] || is_never_dumped(op) || (has_branches && !dumped_graphs.contains(op.graph))) continue;
    const Group& group = network.groups()[op.group];
    // AMCT saves what goes into and comes out of a quantised layer, and nothing between.
    if (group.is_l1 || !target.has_dumps()) {
      missing[i] = finals[i] ||
                   std::ranges::none_of(group.members, [&](std::size_t member) { return is_dumped[member]; });
    } else {
      // What an inserted cast does shows in the operator after it, unless there is none.
      missing[i] = finals[i] || (has_golden_outputs(op) && !op.inserted);
    }
  }
  return missing;
}

}  // namespace ascendtool::mapping
