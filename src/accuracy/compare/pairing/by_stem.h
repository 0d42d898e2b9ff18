#pragma once

#include <memory>

#include "accuracy/compare/pairing/pairing.h"

namespace ascendtool::compare {

/// Pairs two device runs by the operator names in their file names. Throws an Error.
std::unique_ptr<Pairing> pair_by_stem(dump::DumpFolder target, dump::DumpFolder golden,
                                      const Request& request);

}  // namespace ascendtool::compare
