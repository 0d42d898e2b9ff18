#include "accuracy/mapping/operators/pairings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "accuracy/dump/operator_dump.h"
#include "accuracy/mapping/operators/expected_dumps.h"
#include "accuracy/mapping/operators/network.h"
#include "accuracy/mapping/operators/network_rows.h"
#include "accuracy/mapping/operators/quantisation.h"
#include "accuracy/mapping/operators/request.h"
#include "base/error.h"
#include "base/parallel/job.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using Selects = std::function<bool(std::int64_t sequence)>;

Selects parse_range(const std::string& text, std::int64_t last) {
  const std::vector<std::string_view> parts = split(text, ',');
  const auto part = [&](std::size_t i, std::int64_t usual) {
    const auto number = parts.size() != 3        ? std::nullopt
                        : trim(parts[i]).empty() ? usual
                                                 : parse_integer(parts[i]);
    if (!number) fail("-r {}: expected start,end,step, such as 1,101,20", text);
    return *number;
  };
  const std::int64_t start = part(0, 1);
  const std::int64_t end = part(1, -1) == -1 ? last : part(1, -1);
  const std::int64_t step = part(2, 1);
  if (start < 1 || start > end || end > last) {
    fail("-r {}: needs 1 <= start <= end <= {}, the network's last operator", text, last);
  }
  if (step < 1 || step >= last) fail("-r {}: the step must be at least 1 and below {}", text, last);
  return [=](std::int64_t n) { return n == end || (n >= start && n < end && (n - start) % step == 0); };
}

Selects parse_list(const std::string& text, std::int64_t last, Job& job) {
  std::set<std::int64_t> within;
  std::set<std::int64_t> beyond;
  for (const std::string_view part : split(text, ',')) {
    const std::optional<std::int64_t> sequence = parse_integer(part);
    if (!sequence || *sequence < 0)
      fail("-s {}: expected operator numbers joined by commas, such as 1,2,3", text);
    (*sequence <= last ? within : beyond).insert(*sequence);
  }
  if (within.empty()) fail("-s {}: the network's last operator is {}", text, last);
  if (!beyond.empty()) {
    job.warn(
        fmt::format("-s: skipping {}, as the network's last operator is {}", fmt::join(beyond, ","), last));
  }
  return [within](std::int64_t sequence) { return within.contains(sequence); };
}

/// Says for each group of the network whether -r or -s selects one of its operators. Returns nothing if
/// neither was given, and throws an Error that names a wrong one.
std::optional<std::vector<bool>> select_groups(const Network& network, const PairingRequest& request,
                                               Job& job) {
  if (request.range.empty() && request.select.empty()) return std::nullopt;
  const std::vector<Operator>& operators = network.operators();
  const std::int64_t last = operators.empty() ? 0 : operators[network.execution_order().back()].sequence;
  const Selects selects =
      request.range.empty() ? parse_list(request.select, last, job) : parse_range(request.range, last);
  std::vector<bool> selected(network.groups().size());
  for (const Operator& op : operators) {
    if (selects(op.sequence)) selected[op.group] = true;
  }
  return selected;
}

class NetworkPairing : public Pairing {
 public:
  NetworkPairing(NetworkInputs inputs, const PairingRequest& request, Job& job)
      : inputs_(std::move(inputs)),
        network_(*inputs_.network),
        target_(*inputs_.target),
        golden_(*inputs_.golden),
        map_only_(request.map_only),
        positions_(execution_positions(network_)) {
    describe_subject(request);
    if (request.single) {
      plan_single(request.single->operator_name);
    } else {
      plan_groups(select_groups(network_, request, job));
    }
  }

  std::size_t size() const override { return planned_.size(); }

  std::vector<std::string> main_files(std::size_t item) const override {
    std::vector<std::string> files;
    const auto add = [&](const dump::DumpFolder& folder, const std::string& name, std::int64_t output) {
      if (const dump::DumpEntry* entry = folder.find_dump(name))
        std::ranges::move(entry->main_files(), std::back_inserter(files));
      if (const dump::ArrayEntry* array = folder.find_array(name, output)) files.push_back(array->path);
    };
    add(target_, network_.operators()[planned_[item].op].name, 0);
    if (const std::optional<Output> output = golden_of(planned_[item].op, 0))
      add(golden_, output->golden.name, output->golden.output);
    return files;
  }

  void visit(std::size_t item, const Visitor& visitor) const override {
    const PlannedOperator& planned = planned_[item];
    const Operator& op = network_.operators()[planned.op];
    TensorPair bare{bare_row(planned.op)};
    if (planned.bare) {
      bare.row.fail(Cause::kNoDump, "no operator of this group has a dump that can be compared");
    } else if (std::optional<dump::OperatorDump> dump = read_target(op, bare.row)) {
      if (has_quantised_inputs(op)) dump->inputs.clear();
      if (has_quantised_outputs(op)) dump->outputs.clear();
      const auto with_damage = [&](TensorPair& pair) {
        pair.add_damage(dump->damage);
        visitor(pair);
      };
      visit_tensors(planned.op, bare.row, Direction::kInput, dump->inputs, with_damage);
      visit_tensors(planned.op, bare.row, Direction::kOutput, dump->outputs, with_damage);
      if (!dump->inputs.empty() || !dump->outputs.empty()) return;
      bare.row.fail(Cause::kNoValues, "its dump holds no tensor that can be compared");
    }
    visitor(bare);
  }

  SideNames target_names() const override {
    SideNames names{.found = target_.file_names()};
    for (const PlannedOperator& planned : planned_) {
      const Operator& op = network_.operators()[planned.op];
      if (!is_never_dumped(op)) names.expected.push_back(dump::stem_of(op.name));
    }
    return names;
  }

  SideNames golden_names() const override {
    SideNames names{.found = golden_.file_names()};
    for (const PlannedOperator& planned : planned_) {
      const Operator& op = network_.operators()[planned.op];
      const std::optional<Output> output = op.inserted ? std::nullopt : golden_of(planned.op, 0);
      if (output && !is_never_dumped(op)) names.expected.push_back(dump::stem_of(output->golden.name));
    }
    return names;
  }

 private:
  void describe_subject(const PairingRequest& request) {
    subject = {.target_path = target_.path(),
               .golden_path = golden_.path(),
               .network_path = inputs_.network_path,
               .operators = describe_operators(network_, target_),
               .target_is_device = target_.has_dumps(),
               .golden_is_device = golden_.has_dumps()};
    subject.quantised = !request.quantisation_path.empty() ||
                        std::ranges::any_of(subject.operators, is_quantisation_type, &OperatorInfo::type);
  }

  void plan_single(const std::string& name) {
    const std::optional<std::size_t> found = network_.find(name);
    if (!found) fail_unknown_operator(name, inputs_.network_path, subject.operators);
    const Operator& op = network_.operators()[*found];
    if (op.inner) fail("-op {}: it is an inner part of one original operator, so it has no golden", name);
    if (op.filtered) fail("-op {}: it works on quantised values, so it has no golden", name);
    planned_.push_back({*found});
  }

  void plan_groups(const std::optional<std::vector<bool>>& selected) {
    subject.is_selection = selected.has_value();
    const DumpTimes times = dump_times();
    for (std::size_t index = 0; index < network_.groups().size(); ++index) {
      const Group& group = network_.groups()[index];
      if (selected && !(*selected)[index]) {
        for (const std::size_t op : group.members) subject.operators[positions_[op]].selected = false;
      } else if (map_only_) {
        for (const std::size_t op : group.members) planned_.push_back({op});
      } else {
        std::ranges::copy(operators_with_rows(network_, group, times), std::back_inserter(planned_));
      }
    }
  }

  /// Only groups of several operators need the times, so the others are not looked up.
  DumpTimes dump_times() const {
    DumpTimes times(network_.operators().size());
    for (std::size_t i = 0; i < times.size(); ++i) {
      const Operator& op = network_.operators()[i];
      if (network_.groups()[op.group].members.size() == 1) continue;
      if (const dump::DumpEntry* entry = target_.find_dump(op.name)) times[i] = entry->timestamp;
      if (const dump::ArrayEntry* entry = target_.find_array(op.name, 0)) times[i] = entry->timestamp;
    }
    return times;
  }

  Row bare_row(std::size_t position) const {
    const Operator& op = network_.operators()[position];
    GroupLabels labels = labels_of(network_, network_.groups()[op.group]);
    return {.index = op.group,
            .sequence = op.sequence,
            .op_type = op.type,
            .operator_name = op.name,
            .target_label = std::move(labels.target),
            .golden_label = std::move(labels.golden),
            .owner = positions_[position]};
  }

  /// If there is nothing to read, this says why in `row`.
  std::optional<dump::OperatorDump> read_target(const Operator& op, Row& row) const {
    try {
      if (const dump::DumpEntry* entry = target_.find_dump(op.name)) {
        row.target_path = entry->paths.front();
        return dump::read_operator_dump(*entry, target_.options());
      }
      if (const dump::ArrayEntry* entry = target_.find_array(op.name, 0)) {
        row.target_path = entry->path;
        return dump::OperatorDump{.outputs = {dump::read_array(*entry, target_.options().type)}};
      }
      row.fail(is_never_dumped(op) || op.inserted ? Cause::kNeverDumped : Cause::kNoDump,
               fmt::format("no dump of {} in {}", dump::stem_of(op.name), target_.path()));
    } catch (const FileError& error) {
      row.fail(error);
    }
    return std::nullopt;
  }

  void visit_tensors(std::size_t op, const Row& labelled, Direction direction,
                     std::vector<StoredTensor>& tensors, const Visitor& visitor) const {
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      TensorPair pair{labelled};
      pair.row.port = Port{direction, static_cast<std::int64_t>(i)};
      pair.set_target(std::move(tensors[i]));
      const std::optional<Output> output = direction == Direction::kInput
                                               ? golden_of_input(op, i, pair.row)
                                               : golden_of(op, pair.row.port->index);
      if (output) {
        pair.origin = output->origin;
        add_golden(output->golden, pair);
      } else if (pair.target) {
        pair.row.fail(Cause::kNoOrigin, "the original model has no such tensor");
      }
      visitor(pair);
    }
  }

  std::optional<Output> golden_of_input(std::size_t op, std::size_t index, Row& row) const {
    const std::vector<Input>& inputs = network_.operators()[op].inputs;
    const std::optional<std::size_t> producer = index < inputs.size() ? inputs[index].producer : std::nullopt;
    if (!producer) return std::nullopt;
    row.source = Source{positions_[*producer], inputs[index].output};
    return golden_of(*producer, inputs[index].output);
  }

  std::optional<Output> golden_of(std::size_t op, std::int64_t output) const {
    return find_golden(network_, op, output, [&](std::string_view name) {
      return golden_.find_dump(name) != nullptr || golden_.find_array(name, 0) != nullptr;
    });
  }

  void add_golden(const GoldenName& name, TensorPair& pair) const {
    const dump::DumpEntry* const dumped = golden_.has_dumps() ? golden_.find_dump(name.name) : nullptr;
    const dump::ArrayEntry* const array = golden_.find_array(name.name, name.output);
    if (dumped != nullptr) pair.row.golden_path = dumped->paths.front();
    if (array != nullptr) pair.row.golden_path = array->path;
    // An empty output is normal, unless the golden has values for it.
    const bool may_lack_output = pair.row.is_empty_output() && !pair.row.golden_path.empty();
    if (map_only_ || (!pair.target && !may_lack_output)) return;
    try {
      if (array != nullptr) return pair.set_golden(dump::read_array(*array, golden_.options().type));
      dump::OperatorDump dump;
      if (dumped != nullptr) dump = dump::read_operator_dump(*dumped, golden_.options());
      if (name.output >= 0 && name.output < std::ssize(dump.outputs)) {
        pair.set_golden(std::move(dump.outputs[static_cast<std::size_t>(name.output)]));
        return pair.add_damage(dump.damage);
      }
      if (!pair.target) return;
      pair.row.fail(Cause::kNoGolden, fmt::format("no file for output {} of {} in {}", name.output,
                                                  dump::stem_of(name.name), golden_.path()));
    } catch (const FileError& error) {
      pair.row.fail(error);
    }
  }

  NetworkInputs inputs_;
  const Network& network_;
  const dump::DumpFolder& target_;
  const dump::DumpFolder& golden_;
  bool map_only_;
  std::vector<std::size_t> positions_;
  std::vector<PlannedOperator> planned_;
};

}  // namespace

std::unique_ptr<Pairing> pair_by_network(NetworkInputs inputs, const PairingRequest& request, Job& job) {
  return std::make_unique<NetworkPairing>(std::move(inputs), request, job);
}

}  // namespace ascendtool::mapping
