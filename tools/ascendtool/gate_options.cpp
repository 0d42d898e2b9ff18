#include "gate_options.h"

#include <algorithm>

#include "base/error.h"

namespace ascendtool::cli {

void declare_baseline_and_partial(CommandLine& line, diagnosis::GateRequest& gates) {
  line.option("--baseline", "CSV", "an earlier result, or a folder of them: fail where the error has grown",
              gates.baseline_path);
  line.option("--baseline-factor", "X", "by more than this factor (default: 2)",
              [&gates](const Value& value) { gates.baseline_factor = value.positive_real(); });
  line.flag("--allow-partial",
            "only some layers were dumped, on purpose: judge those, and do not miss the rest",
            gates.allows_partial);
}

void check_gate_options(const CommandLine& line) {
  // Usually the last value of a repeated option wins. For these options that would drop a gate.
  for (const std::string_view name : {"--gate", "--baseline"}) {
    if (std::ranges::count(line.given(), name) > 1) fail("{} can be given only once", name);
  }
  if (line.has("--baseline-factor") && !line.has("--baseline")) fail("--baseline-factor needs --baseline");
}

}  // namespace ascendtool::cli
