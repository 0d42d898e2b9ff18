#include <algorithm>
#include <ranges>

#include "accuracy/mapping/operators/network.h"

namespace ascendtool::mapping {
namespace {

/// Changes only the type or layout of its input, and has no tensor of its own on the golden side. A cast that
/// the model itself contains has one.
bool is_transfer(const Operator& op, const std::function<bool(std::string_view)>& has_golden_file) {
  if (op.type != "Cast" && op.type != "TransData") return false;
  return op.inserted || (!op.states_origins && !has_golden_file(op.name));
}

}  // namespace

std::optional<Output> find_golden(const Network& network, std::size_t op, std::int64_t output,
                                  const std::function<bool(std::string_view)>& has_golden_file) {
  const std::vector<Operator>& operators = network.operators();
  std::vector<Output> passed;
  while (is_transfer(operators[op], has_golden_file) && !operators[op].inputs.empty()) {
    const Input& input = operators[op].inputs.front();
    const bool in_cycle = passed.size() == operators.size();
    if (!input.producer || in_cycle) return std::nullopt;
    passed.push_back(network.output(op, output));
    op = *input.producer;
    output = input.output;
  }
  Output reached = network.output(op, output);
  if (!reached.golden.name.empty()) return reached;
  // The compiler sometimes moves the name from a fused operator onto the transfer behind it.
  for (const Output& transferred : std::views::reverse(passed)) {
    if (std::ranges::count(operators[op].origins, transferred.golden.name) > 0) return transferred;
  }
  return std::nullopt;
}

}  // namespace ascendtool::mapping
