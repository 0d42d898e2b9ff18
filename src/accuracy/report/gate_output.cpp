#include "accuracy/report/gate_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::report {
namespace {

constexpr std::size_t kWorstListed = 5;

void show_condition(const compare::GateOutcome& gate, const compare::FailedCondition& failed,
                    const GateSubject& subject, Screen& screen) {
  screen.line(fmt::format("{}: {}{}{}", failed.condition, count_of(failed.failures.size(), subject.noun),
                          failed.remedy.empty() ? "" : "; ", failed.remedy),
              Tone::kStrong);
  std::vector<TableRow> rows;
  for (const std::size_t position :
       std::span(failed.failures).first(std::min(failed.failures.size(), kWorstListed))) {
    const compare::GateFailure& failure = gate.failures[position];
    const bool is_batch = subject.result_names.size() > 1 && failure.row;
    rows.push_back({is_batch ? subject.result_names[failure.result] + " " + failure.tensor : failure.tensor,
                    failure.detail});
  }
  screen.table({}, rows, "ll");
}

}  // namespace

void show_gate(const compare::GateOutcome& gate, const GateSubject& subject, Screen& screen) {
  screen.gap();
  screen.line(fmt::format("The gate {}, with {}.", gate.passed() ? "passed" : "FAILED", subject.coverage),
              gate.passed() ? Tone::kGood : Tone::kBad);
  for (const std::string& reason : gate.idle) screen.line("A gate never passes on nothing: " + reason + ".");
  for (const compare::FailedCondition& failed : gate.conditions)
    show_condition(gate, failed, subject, screen);
}

void add_failures(const compare::GateOutcome& gate, std::vector<TestSuite>& suites) {
  for (const compare::GateFailure& failure : gate.failures) {
    TestSuite& suite = suites[failure.result];
    TestCase& test = failure.row ? suite.cases[*failure.row]
                                 : suite.cases.emplace_back(TestCase{failure.tensor, suite.name});
    test.failures.push_back(fmt::format("{} ({})", failure.condition, failure.detail));
  }
  for (const std::string& reason : gate.idle)
    suites.back().cases.push_back({"gate", suites.back().name, {reason}});
}

}  // namespace ascendtool::report
