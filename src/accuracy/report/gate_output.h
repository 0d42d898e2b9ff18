#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/diagnosis/gate/outcome.h"
#include "base/report/json_text.h"
#include "base/report/junit.h"
#include "base/report/screen.h"

// These functions write the outcome of a gate, for any kind of dump. If a run has several results,
// `result_names` tells them apart.

namespace ascendtool::report {

struct GateSubject {
  std::string coverage;   ///< how much was judged: "38 of 54 tensors compared"
  std::string_view noun;  ///< for what fails: "tensor"
  std::vector<std::string> result_names;
};

void show_gate(const diagnosis::GateOutcome& gate, const GateSubject& subject, Screen& screen);

/// Each result has a suite, with a case for each of its rows. What fails without a row gets a case of its
/// own.
void add_failures(const diagnosis::GateOutcome& gate, std::vector<TestSuite>& suites);

/// A failure names its result, unless that has no name in `result_names`.
Json gate_json(const diagnosis::GateOutcome& gate, std::span<const std::string> result_names);

}  // namespace ascendtool::report
