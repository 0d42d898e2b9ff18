#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/compare/gate/outcome.h"
#include "base/report/junit.h"
#include "base/report/screen.h"

// The outcome of the gates, for any kind of dump. `result_names` tell apart the results of a run that has
// several.

namespace ascendtool::report {

struct GateSubject {
  std::string coverage;   ///< how much was judged: "38 of 54 tensors compared"
  std::string_view noun;  ///< for what fails: "tensor"
  std::vector<std::string> result_names;
};

void show_gate(const compare::GateOutcome& gate, const GateSubject& subject, Screen& screen);

/// Each result has a suite, with a case for each of its rows. What fails without a row gets a case of its
/// own.
void add_failures(const compare::GateOutcome& gate, std::vector<TestSuite>& suites);

}  // namespace ascendtool::report
