#pragma once

#include <string>
#include <string_view>

#include "accuracy/dump/framework/framework_dump.h"

// These functions interpret call stacks. A frame is "File PATH, line N, in FUNCTION", a line break and the
// code.

namespace ascendtool::mapping {

/// Returns whether a PyTorch module's forward ran again in the backward pass, because its activations were
/// not kept.
bool is_recomputation(const dump::Stack& stack);

/// Returns the innermost frame outside the framework and the dumper as "PATH:LINE: CODE", or an empty text.
std::string calling_line(const dump::Stack& stack);

/// Returns the framework's function through which the model called an API, as `F.select` calls `Tensor.add`.
/// The result is empty for a direct call. Only stacks of the old form have this information.
std::string_view calling_function(const dump::Stack& stack, bool is_mindspore);

}  // namespace ascendtool::mapping
