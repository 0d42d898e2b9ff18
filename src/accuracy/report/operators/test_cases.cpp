#include "accuracy/report/gate_output.h"
#include "accuracy/report/operators/documents.h"

namespace ascendtool::report {
namespace {

std::string class_name(const std::string& suite, const std::string& op_type) {
  return op_type.empty() ? suite : suite + "." + op_type;
}

}  // namespace

std::string junit_of(const compare::Run& run) {
  std::vector<TestSuite> suites;
  for (const compare::Result& result : run.results) {
    TestSuite& suite =
        suites.emplace_back(TestSuite{result.subject.name.empty() ? "compare" : result.subject.name});
    for (const compare::Row& row : result.rows) {
      suite.cases.push_back({.name = row.tensor_name(),
                             .class_name = class_name(suite.name, row.op_type),
                             .skipped = row.measurement ? std::nullopt : std::optional(row.note)});
    }
  }
  if (run.gate) add_failures(*run.gate, suites);
  return junit_xml(suites);
}

std::string junit_of(const compare::Scan& scan) {
  std::vector<TestSuite> suites{{"scan"}};
  for (const compare::ScannedOperator& op : scan.operators) {
    for (const compare::ScannedTensor& tensor : op.tensors) {
      suites.front().cases.push_back({op.tensor_name(tensor), class_name("scan", op.type)});
    }
  }
  if (scan.gate) add_failures(*scan.gate, suites);
  return junit_xml(suites);
}

}  // namespace ascendtool::report
