#pragma once

#include "accuracy/mapping/modules/suggest/outline.h"

namespace ascendtool::mapping {

/// If one model has padded its vocabulary, this gives its embedding and its output layer the sizes that they
/// would have without. Their statistics cannot be corrected, and are dropped.
void remove_vocabulary_padding(Outline& target, Outline& golden);

}  // namespace ascendtool::mapping
