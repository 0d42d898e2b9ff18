#pragma once

#include <memory>

#include "accuracy/compare/pairing/pairing.h"

// Plain tensor files, with no network. Both throw an Error.

namespace ascendtool::compare {

/// By the keys in the files' names, or as `--pairs` says.
std::unique_ptr<Pairing> pair_plain_folders(const Request& request);

std::unique_ptr<Pairing> pair_two_files(const Request& request);

}  // namespace ascendtool::compare
