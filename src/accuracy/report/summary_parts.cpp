#include "accuracy/report/summary_parts.h"

namespace ascendtool::report {

Json gate_json(const compare::GateOutcome& gate, std::span<const std::string> result_names) {
  Json failures = Json::array();
  for (const compare::GateFailure& failure : gate.failures) {
    // A number that is not finite is written as null.
    Json entry{{"tensor", failure.tensor}, {"condition", failure.condition}, {"value", failure.value}};
    if (!result_names.empty() && !result_names[failure.result].empty())
      entry["result"] = result_names[failure.result];
    failures.push_back(std::move(entry));
  }
  Json json{{"passed", gate.passed()}, {"failures", std::move(failures)}};
  if (!gate.idle.empty()) json["nothing_to_judge"] = gate.idle;
  return json;
}

}  // namespace ascendtool::report
