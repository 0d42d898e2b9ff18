#pragma once

#include <vector>

#include "accuracy/mapping/modules/suggest/outline.h"

namespace ascendtool::mapping {

/// Finds the experts: numbered modules that are built alike, but get different numbers of rows. Which rows
/// depends on the values, so after a fault or with other weights an expert has other shapes, or is not called
/// at all. Marks them and their contents, and counts the parameters of the idle ones into what encloses them.
void mark_experts(Outline& outline);

}  // namespace ascendtool::mapping
