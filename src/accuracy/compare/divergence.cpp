#include "accuracy/compare/divergence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ascendtool::compare {
namespace {

constexpr double kQuantisedFloor = 0x1p-1;

/// What the rows say of one operator.
struct Evidence {
  std::optional<std::size_t> worst_row;
  std::optional<double> inputs;
  std::optional<double> outputs;
  std::vector<std::size_t> producers_seen;  ///< those for which it has an input row with metrics
};

void raise(std::optional<double>& largest, std::optional<double> error) {
  largest = std::max(largest, error);
}

double error_of(const Row& row) { return row.measurement ? row.measurement->error : 0; }

std::vector<Evidence> gather(const Subject& subject, std::span<const Row> rows) {
  std::vector<Evidence> evidence(subject.operators.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    if (!row.measurement || !row.port || !row.counts_for) continue;
    Evidence& answerable = evidence[*row.counts_for];
    if (!answerable.worst_row || error_of(row) > error_of(rows[*answerable.worst_row]))
      answerable.worst_row = i;
    if (!row.port->is_input() || *row.counts_for != row.owner) raise(answerable.outputs, error_of(row));
    if (row.port->is_input()) raise(evidence[row.owner].inputs, error_of(row));
    if (row.source) evidence[row.owner].producers_seen.push_back(row.source->op);
  }
  return evidence;
}

/// Where inputs were not dumped, their error is that of the nearest compared outputs upstream; without a
/// graph, that of the operator before.
std::vector<std::optional<double>> inherited_errors(const Subject& subject,
                                                    const std::vector<Evidence>& evidence) {
  const bool has_graph =
      std::ranges::any_of(subject.operators, [](const OperatorInfo& op) { return !op.producers.empty(); });
  std::vector<std::optional<double>> inherited(evidence.size());
  const auto passed_on = [&](std::size_t op) {
    return evidence[op].outputs ? evidence[op].outputs : inherited[op];
  };
  for (std::size_t op = 0; op < evidence.size(); ++op) {
    inherited[op] = evidence[op].inputs;
    if (!has_graph && !inherited[op] && op > 0) inherited[op] = passed_on(op - 1);
    for (const std::size_t producer : subject.operators[op].producers) {
      if (std::ranges::count(evidence[op].producers_seen, producer) == 0)
        raise(inherited[op], passed_on(producer));
    }
  }
  return inherited;
}

std::vector<OperatorError> operator_errors(const Subject& subject, std::span<const Row> rows) {
  const std::vector<Evidence> evidence = gather(subject, rows);
  const std::vector<std::optional<double>> inherited = inherited_errors(subject, evidence);
  std::vector<OperatorError> errors;
  double earlier = 0;
  for (std::size_t op = 0; op < evidence.size(); ++op) {
    const std::optional<std::size_t> row = evidence[op].worst_row;
    if (!row) continue;
    const double error = error_of(rows[*row]);
    const double outputs = evidence[op].outputs.value_or(0);
    const double given = inherited[op].value_or(0);
    errors.push_back({op, error, *row, earlier, inherited[op], outputs > given ? outputs - given : 0});
    if (std::isfinite(error)) earlier = std::max(earlier, error);
  }
  return errors;
}

template <class Predicate>
bool any_measured_type(std::span<const Row> rows, Predicate is_wanted) {
  return std::ranges::any_of(rows, [&](const Row& row) {
    return row.measurement && (is_wanted(row.target_type) || is_wanted(row.golden_type));
  });
}

double usual_floor(std::span<const Row> rows, bool quantised) {
  if (quantised) return kQuantisedFloor;
  const bool has_bfloat16 =
      any_measured_type(rows, [](ElementType type) { return type == ElementType::kBFloat16; });
  return has_bfloat16 ? kBFloat16Floor : kUsualFloor;
}

std::optional<std::size_t> last_output_row(std::span<const Row> rows) {
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_measured_output = rows[i].measurement && !rows[i].port.value_or(Port{}).is_input();
    if (is_measured_output && (!last || rows[i].owner >= rows[*last].owner)) last = i;
  }
  return last;
}

Verdict verdict_of(const Subject& subject, std::span<const Row> rows, const Judgement& judgement) {
  if (!judgement.first_divergence) {
    const bool drifts =
        judgement.last_output_row && error_of(rows[*judgement.last_output_row]) > kAccumulatedLimit;
    return drifts ? Verdict::kAccumulates : Verdict::kNone;
  }
  const bool inputs_differ =
      subject.paired_by == PairedBy::kNetwork
          ? subject.operators[judgement.errors[*judgement.first_divergence].op].is_model_input()
          : rows.front().port == Port{Direction::kInput, 0} && error_of(rows.front()) > judgement.floor;
  return inputs_differ ? Verdict::kInputsDiffer : Verdict::kDivergence;
}

}  // namespace

void attribute_rows(const Subject& subject, std::span<Row> rows) {
  std::vector<Source> measured;
  for (const Row& row : rows) {
    if (row.measurement && row.port && !row.port->is_input())
      measured.push_back({row.owner, row.port->index});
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

Judgement judge(const Subject& subject, std::span<const Row> rows, std::optional<double> tolerance) {
  Judgement judgement;
  judgement.quantised =
      subject.quantised || any_measured_type(rows, [](ElementType type) { return traits(type).is_float8(); });
  judgement.floor = tolerance.value_or(usual_floor(rows, judgement.quantised));
  judgement.errors = operator_errors(subject, rows);
  const auto first = std::ranges::find_if(
      judgement.errors, [&](const OperatorError& op) { return op.is_jump() && op.error > judgement.floor; });
  if (first != judgement.errors.end()) judgement.first_divergence = first - judgement.errors.begin();
  judgement.suspects = find_suspects(judgement.errors, judgement.floor);
  judgement.last_output_row = last_output_row(rows);
  judgement.verdict = verdict_of(subject, rows, judgement);
  return judgement;
}

}  // namespace ascendtool::compare
