#pragma once

#include <string>

#include "accuracy/dump/formats/op_debug.h"

namespace ascendtool::convert {

/// With the keys, order and indentation of msaccucmp's file.
std::string op_debug_json(const dump::OpDebugRecord& record);

}  // namespace ascendtool::convert
