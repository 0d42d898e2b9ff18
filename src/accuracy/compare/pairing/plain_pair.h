#pragma once

#include <string>

#include "accuracy/compare/pairing/pairing.h"

namespace ascendtool::compare {

/// Opens two .npy, .pt or .bin files as output 0 of the pair's row, under one shape. If one is unreadable or
/// they do not match, the row stays bare and says why.
void open_plain_pair(const std::string& target_path, const std::string& golden_path,
                     const PlainRequest& request, TensorPair& pair);

}  // namespace ascendtool::compare
