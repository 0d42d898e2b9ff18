#pragma once

#include "accuracy/dump/dump_folder.h"
#include "command_line.h"

namespace ascendtool::cli {

/// Throws an Error unless the value names an element type of whole bytes.
ElementType element_type_of(const Value& value);

/// Declares -v and --dtype.
void declare_reading(CommandLine& line, dump::ReadOptions& options);

}  // namespace ascendtool::cli
