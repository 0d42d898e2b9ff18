#include "accuracy/mapping/operators/network.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "accuracy/dump/file_names.h"
#include "accuracy/mapping/operators/quantisation.h"
#include "base/error.h"
#include "base/stable_sort.h"
#include "base/text/text.h"
#include "model/reading.h"

namespace ascendtool::mapping {
namespace {

constexpr std::string_view kOriginsKey = "_datadump_original_op_names";
constexpr std::string_view kIsPartKey = "_datadump_is_multiop";
constexpr std::string_view kL1GroupKey = "_L1_fusion_sub_graph_no";
constexpr std::string_view kGoldenNameKey = "_datadump_origin_name";
constexpr std::string_view kGoldenOutputKey = "_datadump_origin_output_index";
constexpr std::string_view kDumpFormatKey = "_datadump_origin_format";
constexpr std::string_view kFormatKey = "origin_format";
constexpr std::string_view kShapeKey = "origin_shape";
constexpr std::string_view kNoTaskKey = "_no_task";
constexpr std::array kKeys{kNoTaskKey,       kOriginsKey,    kIsPartKey, kL1GroupKey, kGoldenNameKey,
                           kGoldenOutputKey, kDumpFormatKey, kFormatKey, kShapeKey};

Output read_output(const model::TensorDescription& description, std::int64_t index) {
  const model::Attributes& attributes = description.attributes;
  const std::string_view dump_format = attributes.text(kDumpFormatKey);
  Output output{.golden = {std::string(attributes.text(kGoldenNameKey)),
                           attributes.number(kGoldenOutputKey).value_or(index)},
                .origin = {format_by_name(dump_format.empty() ? attributes.text(kFormatKey) : dump_format)},
                .data_type = description.data_type};
  const model::Attribute* shape = attributes.find(kShapeKey);
  if (shape != nullptr && shape->numbers.size() <= kMaxRank) output.origin.shape = shape->numbers;
  return output;
}

void read_origins(const model::Attributes& attributes, Operator& op) {
  const model::Attribute* origins = attributes.find(kOriginsKey);
  op.states_origins = origins != nullptr;
  op.origins = origins == nullptr ? std::vector{op.name} : origins->texts;
  std::erase(op.origins, "");
  op.inserted = op.origins.empty();
  const auto names_golden = [](const Output& output) { return !output.golden.name.empty(); };
  op.inner = attributes.number(kIsPartKey).value_or(0) != 0 && std::ranges::none_of(op.outputs, names_golden);
  const std::optional<std::int64_t> l1_number = attributes.number(kL1GroupKey);
  op.l1_group = l1_number ? std::to_string(*l1_number) : attributes.text(kL1GroupKey);
}

Operator read_operator(const model::Operator& source, bool keep_slices) {
  const auto name_of = [&](std::string_view name) {
    return keep_slices ? std::string(name) : dump::remove_slice_marks(name).name;
  };
  Operator op{.name = name_of(source.name), .type = source.type, .sequence = source.id};
  op.has_no_task = source.attributes.number(kNoTaskKey).value_or(0) != 0;
  for (const model::Input& input : source.inputs) {
    if (input.kind == model::InputKind::kData)
      op.inputs.push_back({name_of(input.port.producer), input.port.output});
  }
  for (const model::TensorDescription& output : source.outputs) {
    op.outputs.push_back(read_output(output, std::ssize(op.outputs)));
  }
  read_origins(source.attributes, op);
  return op;
}

/// The first letter distinguishes the three kinds of key.
std::string group_key(const Operator& op) {
  if (!op.l1_group.empty()) return "L" + op.l1_group;
  if (op.origins.empty()) return "N" + op.name;
  return "O" + join(op.origins, std::string_view("\0", 1));
}

/// A transfer changes only the type or layout of its input, and has no golden tensor of its own. A cast that
/// the model itself contains does have one.
bool is_transfer(const Operator& op, const std::function<bool(std::string_view)>& has_golden_file) {
  if (op.type != "Cast" && op.type != "TransData") return false;
  return op.inserted || (!op.states_origins && !has_golden_file(op.name));
}

}  // namespace

Network::Network(const model::Model& model, bool keep_slices) {
  std::size_t count = 0;
  for (const model::Graph& graph : model.graphs) count += graph.operators.size();
  operators_.reserve(count);
  by_name_.reserve(count);
  for (const model::Graph& graph : model.graphs) {
    for (const model::Operator& source : graph.operators) {
      Operator op = read_operator(source, keep_slices);
      op.graph = static_cast<std::size_t>(&graph - model.graphs.data());
      if (by_name_.try_emplace(op.name, operators_.size()).second) operators_.push_back(std::move(op));
    }
  }
  execution_order_ = stable_order(operators_.size(), [&](std::size_t a, std::size_t b) {
    return operators_[a].sequence < operators_[b].sequence;
  });
  link_inputs();
  form_groups();
  set_default_goldens();
  mark_filtered(operators_, execution_order_);
}

void Network::link_inputs() {
  for (Operator& op : operators_) {
    for (Input& input : op.inputs) input.producer = find(input.producer_name);
  }
}

void Network::form_groups() {
  groups_.clear();
  std::unordered_map<std::string, std::size_t> by_key(operators_.size());
  for (std::size_t i = 0; i < operators_.size(); ++i) {
    Operator& op = operators_[i];
    const auto [known, is_new] = by_key.try_emplace(group_key(op), groups_.size());
    if (is_new) groups_.push_back({.is_l1 = !op.l1_group.empty()});
    op.group = known->second;
    groups_[op.group].members.push_back(i);
  }
}

void Network::set_default_goldens() {
  for (Operator& op : operators_) {
    const Group& group = groups_[op.group];
    const bool stands_alone = op.origins.size() == 1 && group.members.size() == 1 && !group.is_l1;
    if (!op.states_origins) {
      op.default_golden = op.name;
    } else if (stands_alone) {
      op.default_golden = op.origins.front();
    }
  }
}

std::optional<std::size_t> Network::find(std::string_view name) const {
  const auto found = by_name_.find(std::string(name));
  if (found == by_name_.end()) return std::nullopt;
  return found->second;
}

Output Network::output(std::size_t op, std::int64_t index) const {
  const Operator& source = operators_[op];
  const bool described = index >= 0 && index < std::ssize(source.outputs);
  Output output =
      described ? source.outputs[static_cast<std::size_t>(index)] : Output{.golden = {.output = index}};
  if (output.golden.name.empty()) output.golden.name = source.default_golden;
  if (rename_output_ && !output.golden.name.empty()) output.golden = rename_output_(output.golden);
  return output;
}

void Network::rename_origins(
    const std::function<std::vector<std::string>(const std::vector<std::string>&)>& origins,
    std::function<GoldenName(const GoldenName&)> outputs) {
  for (Operator& op : operators_) op.origins = origins(op.origins);
  rename_output_ = std::move(outputs);
}

void Network::regroup_without_l1() {
  for (Operator& op : operators_) op.l1_group.clear();
  form_groups();
}

Network read_network(const std::string& path, bool keep_slices, Workers& workers) {
  const model::Model model = model::read_model(path, kKeys, workers);
  if (model.format == model::FileFormat::kOnnx || model.format == model::FileFormat::kGeOnnx) {
    fail_file(path,
              "is in ONNX form, and does not say which tensors the device's operators stand for; pass the "
              ".om that ran");
  }
  return {model, keep_slices};
}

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
  // The compiler sometimes moves the name from a fused operator to the transfer after it.
  for (const Output& transferred : std::views::reverse(passed)) {
    if (std::ranges::count(operators[op].origins, transferred.golden.name) > 0) return transferred;
  }
  return std::nullopt;
}

}  // namespace ascendtool::mapping
