#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/gate/outcome.h"
#include "console.h"

// These functions write the results of a command safely and choose its exit status.

namespace ascendtool::cli {

using Paths = std::vector<std::string>;

/// Throws a FileError if one of the outputs is one of the inputs. Empty paths are ignored.
void refuse_to_overwrite(const Paths& outputs, const Paths& inputs);

/// Runs `write`, which adds each file that it writes to the list. If it throws, those files are removed.
Paths write_all_or_none(const std::function<void(Paths&)>& write);

ExitStatus exit_status(const std::optional<diagnosis::GateOutcome>& gate, ExitStatus otherwise);

}  // namespace ascendtool::cli
