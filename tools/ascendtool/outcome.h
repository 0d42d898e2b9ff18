#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/gate/outcome.h"
#include "console.h"

// How a command ends.

namespace ascendtool::cli {

using Paths = std::vector<std::string>;

/// Throws a FileError if one of the outputs is one of the inputs. Empty paths do not count.
void refuse_to_overwrite(const Paths& outputs, const Paths& inputs);

/// Runs `write`, which adds each file to the list as it goes. An error leaves no result behind.
Paths write_all_or_none(const std::function<void(Paths&)>& write);

ExitStatus exit_status(const std::optional<compare::GateOutcome>& gate, ExitStatus otherwise);

}  // namespace ascendtool::cli
