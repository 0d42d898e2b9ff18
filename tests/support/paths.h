#pragma once

#include <string>
#include <string_view>

namespace ascendtool::test {

/// The `ascendtool` binary of this build, or else the one that $ASCENDTOOL names.
std::string binary_path();

/// A file or folder of the checkout, such as "examples/faulty-network".
std::string source_path(std::string_view relative);

}  // namespace ascendtool::test
