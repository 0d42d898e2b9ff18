#include "accuracy/compare/operators/comparison.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "accuracy/diagnosis/gate/baseline_files.h"
#include "accuracy/diagnosis/ties.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::compare::operators {
namespace {

using diagnosis::StepIndex;
using mapping::Port;

std::string_view describe_cause(const Subject& subject, const Row& row) {
  const bool lacks_golden = row.cause == Cause::kNoOrigin || row.cause == Cause::kNoGolden;
  if (lacks_golden && row.source && subject.operators[row.source->op].is_constant())
    return "weights without a golden";
  switch (row.cause) {
    case Cause::kNeverDumped: return "operators that leave no dump, such as Data and Const";
    case Cause::kNoDump:
      return subject.paired_by == PairedBy::kNetwork ? "dump missing" : "only on the golden side";
    case Cause::kNoOrigin: return "no such tensor in the original model";
    case Cause::kNoGolden: return "golden missing";
    case Cause::kShapesDiffer: return "shapes differ";
    case Cause::kLayoutUnknown: return "layout cannot be converted";
    case Cause::kEmpty:
    case Cause::kNoValues: return "empty, opaque or sharded";
    case Cause::kUnreadable: return "file unreadable";
    case Cause::kNone: break;
  }
  return "";
}

std::vector<CauseCount> count_causes(const Subject& subject, std::span<const Row> rows) {
  std::vector<CauseCount> causes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].measurement) continue;
    const std::string_view cause = describe_cause(subject, rows[i]);
    auto known = std::ranges::find(causes, cause, &CauseCount::cause);
    if (known == causes.end()) known = causes.insert(known, {cause, 0, i});
    ++known->count;
  }
  sort_stably(causes, std::greater(), &CauseCount::count);
  return causes;
}

/// An input stands in for its producer's output if that output has no metrics of its own.
void attribute_rows(const Subject& subject, std::span<Row> rows) {
  std::vector<mapping::Source> measured;
  for (const Row& row : rows) {
    if (row.measurement && row.is_output()) measured.push_back({row.owner, row.port->index});
  }
  std::ranges::sort(measured);
  for (Row& row : rows) {
    row.counts_for = row.owner;
    if (!row.source || std::ranges::binary_search(measured, *row.source)) continue;
    const OperatorInfo& producer = subject.operators[row.source->op];
    row.counts_for =
        producer.inserted && producer.is_constant() ? std::nullopt : std::optional(row.source->op);
  }
}

diagnosis::Coverage coverage_of(const Subject& subject, std::span<const Row> rows) {
  diagnosis::Coverage coverage{.noun = subject.is_checkpoint ? "tensor" : "operator",
                               .verb = "could be checked",
                               .is_selection = subject.is_selection,
                               .ordered_by_name = subject.ordered_by_name};
  std::vector<bool> computes(subject.operators.size());
  std::vector<bool> checked(subject.operators.size());
  for (const Row& row : rows) {
    // A cast that the compiler inserted has the golden of its neighbour, so checking it proves nothing more.
    if (row.cause != Cause::kNeverDumped && !subject.operators[row.owner].inserted)
      computes[row.owner] = true;
    if (!row.measurement || !row.port) continue;
    if (row.source) checked[row.source->op] = true;
    // Without a network an input checks its own operator, because the run may have dumped nothing else.
    if (!row.port->is_input() || subject.paired_by != PairedBy::kNetwork) checked[row.owner] = true;
  }
  for (std::size_t op = 0; op < computes.size(); ++op) {
    coverage.total += computes[op] ? 1 : 0;
    coverage.checked += computes[op] && checked[op] ? 1 : 0;
  }
  return coverage;
}

/// Quantising tools put these words into the names of the operators that they add.
bool has_quantising_name(const OperatorInfo& op) {
  const std::string name = lower_case(op.name + op.type);
  return contains(name, "quantize") || contains(name, "dequant");
}

void note_types(const Result& result, diagnosis::Comparison& comparison) {
  for (const Row& row : result.rows) {
    if (row.measurement)
      comparison.rounding =
          std::max({comparison.rounding, rounding_of(row.target_type), rounding_of(row.golden_type)});
  }
  comparison.is_plain_files = result.subject.paired_by == PairedBy::kFileKey;
  comparison.is_quantised = result.subject.quantised ||
                            comparison.rounding >= rounding_of(ElementType::kFloat8E4M3) ||
                            std::ranges::any_of(result.subject.operators, has_quantising_name);
}

bool has_gradient_name(const OperatorInfo& op) {
  return contains(op.name, "backward") || contains(op.name, "gradients") || contains(op.name, "Gradients") ||
         op.type.ends_with("Grad");
}

/// Without a tree of modules, only the names say which operators are a router and its experts.
void mark_routers(std::vector<diagnosis::Step>& steps) {
  auto end = static_cast<StepIndex>(steps.size());
  for (StepIndex step = end; step-- > 0;) {
    if (contains(steps[step].name, "expert")) {
      steps[step].is_routed_gradient = steps[step].is_gradient;
      continue;
    }
    if (!steps[step].is_gradient && diagnosis::is_router_name(steps[step].name)) {
      steps[step].choice = diagnosis::Choice::kRouting;
      steps[step].choice_end = end;
    }
    end = step;
  }
}

std::optional<std::size_t> last_output_row(std::span<const Row> rows) {
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_measured_output = rows[i].measurement && !rows[i].port.value_or(Port{}).is_input();
    if (is_measured_output && (!last || rows[i].owner >= rows[*last].owner)) last = i;
  }
  return last;
}

/// Without a network, the first input of the first operator is taken to be the model's input.
bool is_model_input(const Result& result, const Row& row) {
  if (result.subject.paired_by == PairedBy::kNetwork)
    return row.counts_for && result.subject.operators[*row.counts_for].is_model_input();
  return &row == &result.rows.front() && row.port == Port{mapping::Direction::kInput, 0};
}

/// A quantised tensor lacks its scale and its zero point, so this is the error that remains with the best
/// ones.
double error_without_scale(const Row& row) {
  const Metrics& values = row.measurement->values;
  const double norms = std::hypot(values.my_mean, values.my_standard_deviation) *
                       std::hypot(values.golden_mean, values.golden_standard_deviation);
  const double correlation = (values.cosine_similarity * norms - values.my_mean * values.golden_mean) /
                             (values.my_standard_deviation * values.golden_standard_deviation);
  return correlation > 0
             ? std::min(row.measurement->error, std::sqrt(std::max(0.0, 1 - correlation * correlation)))
             : row.measurement->error;
}

bool is_quantised_against_float(const Row& row) {
  return (row.target_type == ElementType::kInt8 || row.target_type == ElementType::kUInt8) &&
         rounding_of(row.golden_type) > 0;
}

diagnosis::Pair pair_of(const Result& result, const Row& row) {
  using diagnosis::kNoStep;
  const Port port = row.port.value_or(Port{});
  return {.step = static_cast<StepIndex>(row.owner),
          .counts_for = static_cast<StepIndex>(row.counts_for.value_or(kNoStep)),
          .producer = row.source ? static_cast<StepIndex>(row.source->op) : kNoStep,
          .index = static_cast<std::uint32_t>(port.index),
          .error = row.measurement ? std::optional(row.measurement->error) : std::nullopt,
          .shape = diagnosis::shape_of(row.measurement ? row.measurement->traits : metrics::ErrorTraits{}),
          .role = port.is_input() ? diagnosis::Role::kInput : diagnosis::Role::kOutput,
          .has_other_size = row.cause == Cause::kShapesDiffer,
          .has_stray_nan = row.measurement && std::isnan(row.measurement->values.my_mean) &&
                           !std::isnan(row.measurement->values.golden_mean),
          .is_model_input = is_model_input(result, row),
          .is_abnormal = row.overflow.value_or(false) || row.is_non_finite};
}

/// A network has many operators that leave no dump, and that is normal.
bool is_unmatched(const Subject& subject, const Row& row) {
  if (subject.paired_by != PairedBy::kNetwork) return !row.measurement;
  return row.cause == Cause::kNoGolden || row.cause == Cause::kShapesDiffer ||
         row.cause == Cause::kLayoutUnknown;
}

}  // namespace

void account_for_rows(Result& result) {
  attribute_rows(result.subject, result.rows);
  result.causes = count_causes(result.subject, result.rows);
  result.compared = static_cast<std::size_t>(
      std::ranges::count_if(result.rows, [](const Row& row) { return row.measurement.has_value(); }));
}

std::vector<diagnosis::Step> steps_of(const std::vector<OperatorInfo>& operators) {
  std::vector<diagnosis::Step> steps;
  steps.reserve(operators.size());
  for (const OperatorInfo& op : operators) {
    steps.push_back({.id = steps.size(),
                     .name = op.name,
                     .type = op.type,
                     .is_gradient = has_gradient_name(op),
                     .is_selected = op.selected,
                     .is_constant = op.is_constant()});
    for (const mapping::Source& source : op.producers)
      steps.back().producers.push_back({static_cast<StepIndex>(source.op), source.output});
  }
  return steps;
}

OperatorComparison::OperatorComparison(const Result& result, const mapping::Pairing& pairing,
                                       const Measurer& measurer)
    : result_(result), pairing_(pairing), measurer_(measurer) {
  note_types(result, *this);
  steps = steps_of(result.subject.operators);
  pairs.reserve(result.rows.size());
  for (const Row& row : result.rows) {
    add(pair_of(result, row));
    if (is_quantised && row.measurement && is_quantised_against_float(row)) {
      pairs.back().error = error_without_scale(row);
      pairs.back().shape = {};
    }
    steps[row.owner].is_listed = true;
    steps[row.owner].type = row.op_type;  // Overrides go by the type that the result shows.
  }
  name = result.subject.name;
  coverage = coverage_of(result.subject, result.rows);

  mark_routers(steps);
  has_input_errors = true;
  final_output = last_output_row(result.rows);
}

diagnosis::Place OperatorComparison::place_of(std::size_t pair) const {
  return {pair, result_.rows[pair].tensor_name()};
}

diagnosis::StepLabel OperatorComparison::label_of(StepIndex step) const {
  const OperatorInfo& op = result_.subject.operators[step];
  return {op.type.empty() ? op.name : fmt::format("{} ({})", op.name, op.type)};
}

std::string OperatorComparison::note_of(std::size_t pair) const { return result_.rows[pair].note; }

std::optional<double> OperatorComparison::metric_of(std::size_t pair, const std::string& metric) const {
  const Row& row = result_.rows[pair];
  if (!row.measurement || !row.counts_for) return std::nullopt;
  return measurer_.columns.required(metric).value(*row.measurement, row.plugin_cells);
}

std::optional<diagnosis::Distance> OperatorComparison::distance_of(std::size_t pair) const {
  const std::optional<double> distance = metric_of(pair, std::string(diagnosis::kBaselineMetric));
  return distance ? std::optional(diagnosis::Distance{*distance}) : std::nullopt;
}

std::vector<diagnosis::Incident> OperatorComparison::incidents_of(diagnosis::Event event) const {
  std::vector<diagnosis::Incident> incidents;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Row& row = result_.rows[i];
    if (!row.counts_for) continue;
    if (event == diagnosis::Event::kOverflow && pairs[i].is_abnormal)
      incidents.push_back(
          {place_of(i), row.overflow.value_or(false) ? "a value of magnitude 65504 or more" : "NaN or Inf"});
    if (event == diagnosis::Event::kUnmatched && is_unmatched(result_.subject, row))
      incidents.push_back({place_of(i), row.note});
  }
  return incidents;
}

std::optional<diagnosis::OpenPair> OperatorComparison::open(std::size_t pair) const {
  const Row& row = result_.rows[pair];
  std::optional<diagnosis::OpenPair> opened;
  pairing_.visit(row.item, [&](mapping::TensorPair& tensors) {
    if (tensors.row.port != row.port) return;
    if (const std::optional<AlignedPair> aligned = measurer_.align(tensors))
      opened = {*aligned, measurer_.elements_measured(row, aligned->golden.view)};
  });
  return opened;
}

}  // namespace ascendtool::compare::operators
