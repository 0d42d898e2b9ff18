// This file writes the data of the report page. Its types are in src/web/report/data.ts.

#include "accuracy/report/answer.h"
#include "accuracy/report/operators/documents.h"
#include "accuracy/report/operators/summary.h"
#include "accuracy/report/operators/tables.h"
#include "base/report/json_text.h"
#include "base/text/text.h"

namespace ascendtool::embedded {
std::string_view report_html();
}

namespace ascendtool::report::operators {
namespace {

using compare::operators::Result;
using mapping::Row;

/// Builds an array without the copies that an initializer list would make.
template <class... Items>
Json tuple(Items&&... items) {
  Json::array_t array;
  array.reserve(sizeof...(items));
  (array.emplace_back(std::forward<Items>(items)), ...);
  return array;
}

Json coverage_json(const Result& result) {
  Json json{{"compared", result.compared},
            {"total", result.rows.size()},
            {"causes", Json::array()},
            {"unreadable", Json::array()}};
  for (const compare::operators::CauseCount& cause : result.causes)
    json["causes"].push_back({{"cause", cause.cause}, {"count", cause.count}});
  std::map<std::string, std::string> unreadable;
  for (const Row& row : result.rows) {
    for (const FileError& error : row.unreadable) unreadable.try_emplace(error.path(), error.cause());
  }
  for (const auto& [path, cause] : unreadable)
    json["unreadable"].push_back({{"path", path}, {"cause", cause}});
  return json;
}

Json page_gate_json(const diagnosis::GateOutcome& gate, std::size_t result) {
  Json failures = Json::array();
  for (const diagnosis::FailedCondition& failed : gate.conditions) {
    std::size_t count = 0;
    Json rows = Json::array();
    for (const std::size_t position : failed.failures) {
      const diagnosis::GateFailure& failure = gate.failures[position];
      if (failure.result != result) continue;
      ++count;
      if (failure.row) rows.push_back(*failure.row);
    }
    if (count == 0) continue;
    const std::string summary =
        count_of(count, "tensor") + (failed.remedy.empty() ? "" : "; " + failed.remedy);
    failures.push_back({{"condition", failed.condition}, {"summary", summary}, {"rows", std::move(rows)}});
  }
  for (const Gap& gap : gate.completeness.gaps())
    failures.push_back({{"condition", "complete run"}, {"summary", gap.cause}, {"rows", Json::array()}});
  return {{"passed", failures.empty()}, {"failures", std::move(failures)}};
}

Json operators_json(const Result& result, const diagnosis::Diagnosis& diagnosis) {
  Json operators = Json::array();
  for (const diagnosis::StepError& error : diagnosis.errors) {
    const mapping::OperatorInfo& op = result.subject.operators[error.step];
    operators.push_back(tuple(op.name, op.type, replace_all(op.origins, ",", ", "), json_real(error.error),
                              error.inherited ? json_real(*error.inherited) : Json(),
                              json_real(error.introduced), error.pair));
  }
  return operators;
}

Json column_names(const compare::operators::Run& run) {
  Json names = Json::array();
  for (const compare::operators::Column& column : run.columns.shown()) names.push_back(column.name);
  if (run.detects_overflow) names.push_back("OverFlow");
  return names;
}

Json cells_json(const compare::operators::Run& run, const Row& row) {
  Json::array_t cells;
  if (!row.measurement) return cells;
  cells.reserve(run.columns.shown().size() + 1);
  for (const compare::operators::Column& column : run.columns.shown()) cells.emplace_back(column.text(row));
  if (run.detects_overflow) cells.emplace_back(overflow_text(row));
  return cells;
}

std::string note_of(const Row& row) {
  if (!row.measurement || row.counts_for) return row.note;
  return "not judged: weights that the compiler folded" + (row.note.empty() ? "" : "; " + row.note);
}

Json rows_json(const compare::operators::Run& run, const Result& result) {
  std::vector<std::optional<std::size_t>> charted(result.subject.operators.size());
  for (std::size_t i = 0; result.diagnosis && i < result.diagnosis->errors.size(); ++i)
    charted[result.diagnosis->errors[i].step] = i;
  Json rows = Json::array();
  for (const Row& row : result.rows) {
    const bool measured = row.measurement.has_value();
    rows.push_back(tuple(row.tensor_name(), row.op_type, label_or_star(row.golden_label),
                         measured ? traits(row.target_type).name : "",
                         measured ? traits(row.golden_type).name : "", row.port ? shape_text(row.shape) : "",
                         measured ? json_real(row.measurement->error) : Json(),
                         row.counts_for ? value_or_null(charted[*row.counts_for]) : Json(), note_of(row),
                         cells_json(run, row)));
  }
  return rows;
}

Json detail_json(const diagnosis::PairDetail& detail) {
  const metrics::ErrorDetail& errors = detail.errors;
  const metrics::ErrorHistogram& histogram = errors.histogram;
  Json json{{"row", detail.pair},
            {"shape", errors.shape},
            {"axes", detail.axes},
            {"histogram",
             {{"exact", histogram.exact},
              {"nonFinite", histogram.non_finite},
              {"firstExponent", histogram.first_exponent},
              {"counts", histogram.counts}}},
            {"channels", nullptr},
            {"worst", Json::array()}};
  if (errors.channels) {
    json["channels"] = {
        {"axis", errors.channels->axis}, {"width", errors.channels->width}, {"errors", Json::array()}};
    for (const double error : errors.channels->errors) json["channels"]["errors"].push_back(json_real(error));
  }
  for (const metrics::ElementPair& element : errors.worst) {
    json["worst"].push_back({{"coordinates", coordinates_of(element.index, errors.shape)},
                             {"target", json_real(element.target)},
                             {"golden", json_real(element.golden)},
                             {"absolute", json_real(element.absolute_error())},
                             {"relative", json_real(element.relative_error())}});
  }
  return json;
}

Json result_json(const compare::operators::Run& run, std::size_t position) {
  const Result& result = run.results[position];
  const Answer answer = result_answer(result);
  const diagnosis::Diagnosis none;
  const diagnosis::Diagnosis& diagnosis = result.diagnosis ? *result.diagnosis : none;
  const auto position_of = [](const diagnosis::Finding& finding) { return finding.position; };
  Json json{{"name", result.subject.name},
            {"target", result.subject.target_path},
            {"golden", result.subject.golden_path},
            {"network", result.subject.network_path},
            {"verdict", result.diagnosis ? Json(verdict_word(diagnosis.verdict)) : Json()},
            {"inconclusive", answer.inconclusive},
            {"headline", answer.headline},
            {"explanation", answer.explanation},
            {"notes", answer.notes},
            {"floor", json_real(diagnosis.floor)},
            {"firstDivergence",
             diagnosis.first_divergence ? Json(position_of(*diagnosis.first_divergence)) : Json()},
            {"suspects", list_of(diagnosis.suspects, position_of)},
            {"coverage", coverage_json(result)},
            {"gate", run.gate ? page_gate_json(*run.gate, position) : Json()},
            {"columns", column_names(run)},
            {"details", Json::array()},
            {"operators", nullptr},
            {"rows", nullptr}};
  for (const diagnosis::PairDetail& detail : result.details) json["details"].push_back(detail_json(detail));
  json["operators"] = operators_json(result, diagnosis);
  json["rows"] = rows_json(run, result);
  return json;
}

}  // namespace

std::string report_page(const compare::operators::Run& run) {
  Json report{{"version", ASCENDTOOL_VERSION}, {"leading", run.leading}, {"results", Json::array()}};
  for (std::size_t i = 0; i < run.results.size(); ++i) report["results"].push_back(result_json(run, i));
  return page_with_data(embedded::report_html(), report);
}

}  // namespace ascendtool::report::operators
