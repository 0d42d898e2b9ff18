#include "accuracy/report/gate_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::report {
namespace {

constexpr std::size_t kWorstListed = 5;

void show_condition(const diagnosis::GateOutcome& gate, const diagnosis::FailedCondition& failed,
                    const GateSubject& subject, Screen& screen) {
  screen.line(fmt::format("{}: {}{}{}", failed.condition, count_of(failed.failures.size(), subject.noun),
                          failed.remedy.empty() ? "" : "; ", failed.remedy),
              Tone::kStrong);
  std::vector<TableRow> rows;
  for (const std::size_t position :
       std::span(failed.failures).first(std::min(failed.failures.size(), kWorstListed))) {
    const diagnosis::GateFailure& failure = gate.failures[position];
    const bool is_batch = subject.result_names.size() > 1 && failure.row;
    rows.push_back({is_batch ? subject.result_names[failure.result] + " " + failure.tensor : failure.tensor,
                    failure.detail});
  }
  screen.table({}, rows, "ll");
}

}  // namespace

void show_gate(const diagnosis::GateOutcome& gate, const GateSubject& subject, Screen& screen) {
  screen.gap();
  screen.line(fmt::format("The gate {}, with {}.", gate.passed() ? "passed" : "FAILED", subject.coverage),
              gate.passed() ? Tone::kGood : Tone::kBad);
  gate.completeness.show(screen);
  for (const diagnosis::FailedCondition& failed : gate.conditions)
    show_condition(gate, failed, subject, screen);
}

void add_failures(const diagnosis::GateOutcome& gate, std::vector<TestSuite>& suites) {
  for (const diagnosis::GateFailure& failure : gate.failures) {
    TestSuite& suite = suites[failure.result];
    TestCase& test = failure.row ? suite.cases[*failure.row]
                                 : suite.cases.emplace_back(TestCase{failure.tensor, suite.name});
    test.failures.push_back(fmt::format("{} ({})", failure.condition, failure.detail));
  }
  if (gate.completeness.is_complete()) return;
  TestCase& test = suites.back().cases.emplace_back(TestCase{"gate", suites.back().name});
  for (const Gap& gap : gate.completeness.gaps()) test.failures.push_back(gap.cause);
}

Json gate_json(const diagnosis::GateOutcome& gate, std::span<const std::string> result_names) {
  Json failures = Json::array();
  for (const diagnosis::GateFailure& failure : gate.failures) {
    // A number that is not finite is written as null.
    Json entry{{"tensor", failure.tensor}, {"condition", failure.condition}, {"value", failure.value}};
    if (!result_names.empty() && !result_names[failure.result].empty())
      entry["result"] = result_names[failure.result];
    failures.push_back(std::move(entry));
  }
  Json json{{"passed", gate.passed()}, {"failures", std::move(failures)}};
  gate.completeness.add_to(json);
  return json;
}

}  // namespace ascendtool::report
