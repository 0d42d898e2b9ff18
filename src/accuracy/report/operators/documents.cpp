#include "accuracy/report/operators/documents.h"

#include "accuracy/report/answer.h"
#include "accuracy/report/gate_output.h"
#include "accuracy/report/operators/differences.h"
#include "accuracy/report/operators/summary.h"

namespace ascendtool::report::operators {
namespace {

std::string class_name(const std::string& suite, const std::string& op_type) {
  return op_type.empty() ? suite : suite + "." + op_type;
}

using compare::operators::Result;

Json result_verdict_json(const Result& result) {
  if (!result.diagnosis) {
    Json json = verdict_json({});
    json["verdict"] = nullptr;
    return json;
  }
  Json json = verdict_json(*result.diagnosis);
  json["inconclusive"] = result_answer(result).inconclusive;
  if (result.subject.is_checkpoint || result.subject.has_containers) json.update(differences_json(result));
  return json;
}

Json batch_json(const compare::operators::Run& run) {
  Json results = Json::array();
  for (const Result& result : run.results) {
    Json json{{"name", result.subject.name}};
    json.update(result_verdict_json(result));
    json["compared"] = result.compared;
    json["not_compared"] = result.not_compared();
    results.push_back(std::move(json));
  }
  return results;
}

}  // namespace

std::string summary_json(const compare::operators::Run& run, std::span<const std::string> files) {
  const Result& leading = run.leading_result();
  Json json = result_verdict_json(leading);
  json["compared"] = run.compared();
  json["not_compared"] = run.row_count() - run.compared();
  if (leading.subject.paired_by == mapping::PairedBy::kTwoFiles && !run.elements) {
    for (const compare::operators::Column& column : run.columns.shown())
      json["metrics"][column.name] = column.text(leading.rows.front());
  }
  if (!leading.subject.name.empty()) json["results"] = batch_json(run);
  if (run.gate) json["gate"] = gate_json(*run.gate, run.result_names());
  json["unreadable"] = paths_of(run.unreadable);
  json["files"] = std::vector(files.begin(), files.end());
  return json_document(json);
}

std::string summary_json(const compare::operators::Scan& scan, std::span<const std::string> files) {
  const compare::operators::ScannedOperator* const first = scan.first_source();
  Json json{{"first_overflow", first == nullptr ? Json() : Json(first->name)},
            {"scanned", scan.scanned},
            {"abnormal", scan.abnormal}};
  if (scan.gate) json["gate"] = gate_json(*scan.gate, {});
  json["unreadable"] = paths_of(scan.unreadable);
  json["files"] = std::vector(files.begin(), files.end());
  return json_document(json);
}

std::string junit_of(const compare::operators::Run& run) {
  std::vector<TestSuite> suites;
  for (const compare::operators::Result& result : run.results) {
    TestSuite& suite =
        suites.emplace_back(TestSuite{result.subject.name.empty() ? "compare" : result.subject.name});
    for (const mapping::Row& row : result.rows) {
      suite.cases.push_back({.name = row.tensor_name(),
                             .class_name = class_name(suite.name, row.op_type),
                             .skipped = row.measurement ? std::nullopt : std::optional(row.note)});
    }
  }
  if (run.gate) add_failures(*run.gate, suites);
  return junit_xml(suites);
}

std::string junit_of(const compare::operators::Scan& scan) {
  std::vector<TestSuite> suites{{"scan"}};
  for (const compare::operators::ScannedOperator& op : scan.operators) {
    for (const compare::operators::ScannedTensor& tensor : op.tensors) {
      suites.front().cases.push_back({op.tensor_name(tensor), class_name("scan", op.type)});
    }
  }
  if (scan.gate) add_failures(*scan.gate, suites);
  return junit_xml(suites);
}

}  // namespace ascendtool::report::operators
