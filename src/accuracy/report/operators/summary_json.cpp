#include "accuracy/report/operators/answer.h"
#include "accuracy/report/operators/documents.h"
#include "accuracy/report/summary_parts.h"

namespace ascendtool::report {
namespace {

using compare::Result;

Json verdict_json(const Result& result) {
  Json json{{"verdict", nullptr}, {"first_divergence", nullptr}, {"suspects", Json::array()}};
  if (!result.judgement) return json;
  json["verdict"] = verdict_word(result.judgement->verdict);
  if (const compare::OperatorError* first = result.first_divergence())
    json["first_divergence"] = result.operator_of(*first).name;
  for (const std::size_t suspect : result.judgement->suspects) {
    json["suspects"].push_back(result.operator_of(result.judgement->errors[suspect]).name);
  }
  json["inconclusive"] = answer_of(result).inconclusive;
  return json;
}

Json batch_json(const compare::Run& run) {
  Json results = Json::array();
  for (const Result& result : run.results) {
    Json json{{"name", result.subject.name}};
    json.update(verdict_json(result));
    json["compared"] = result.coverage.compared;
    json["not_compared"] = result.coverage.total - result.coverage.compared;
    results.push_back(std::move(json));
  }
  return results;
}

}  // namespace

std::string summary_json(const compare::Run& run, std::span<const std::string> files) {
  const Result& leading = run.leading_result();
  Json json = verdict_json(leading);
  json["compared"] = run.compared();
  json["not_compared"] = run.row_count() - run.compared();
  if (leading.subject.paired_by == compare::PairedBy::kTwoFiles && !run.elements) {
    for (const compare::Column& column : run.columns.shown())
      json["metrics"][column.name] = column.text(leading.rows.front());
  }
  if (!leading.subject.name.empty()) json["results"] = batch_json(run);
  if (run.gate) json["gate"] = gate_json(*run.gate, run.result_names());
  json["unreadable"] = paths_of(run.unreadable);
  json["files"] = std::vector(files.begin(), files.end());
  return json_document(json);
}

std::string summary_json(const compare::Scan& scan, std::span<const std::string> files) {
  const compare::ScannedOperator* const first = scan.first_source();
  Json json{{"first_overflow", first == nullptr ? Json() : Json(first->name)},
            {"scanned", scan.scanned},
            {"abnormal", scan.abnormal}};
  if (scan.gate) json["gate"] = gate_json(*scan.gate, {});
  json["unreadable"] = paths_of(scan.unreadable);
  json["files"] = std::vector(files.begin(), files.end());
  return json_document(json);
}

}  // namespace ascendtool::report
