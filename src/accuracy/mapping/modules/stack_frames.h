#pragma once

#include <string_view>

#include "accuracy/dump/framework/framework_dump.h"

// What call stacks tell. A frame is "File PATH, line N, in FUNCTION, \n CODE".

namespace ascendtool::mapping {

/// Whether a PyTorch module's forward ran again during backward, because its activations were not kept.
bool is_recomputation(const dump::Stack& stack);

/// The function of the framework itself through which the model called an API, as `F.select` calls
/// `Tensor.add`. Empty if the model called it directly. Only stacks of the old form can tell.
std::string_view calling_function(const dump::Stack& stack, bool is_mindspore);

}  // namespace ascendtool::mapping
