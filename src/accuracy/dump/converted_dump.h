#pragma once

#include <span>
#include <string>

#include "accuracy/dump/operator_dump.h"

namespace ascendtool::dump {

/// Reads those of `files` that `convert` made of the dump at `dump_path`. A file that is unreadable goes into
/// the result's `damage`.
OperatorDump read_converted_dump(std::span<const ConvertedTensor> files, const std::string& dump_path);

}  // namespace ascendtool::dump
