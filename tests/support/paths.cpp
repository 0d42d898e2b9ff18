#include "support/paths.h"

#include <cstdlib>

namespace ascendtool::test {

std::string binary_path() {
  const char* const chosen = std::getenv("ASCENDTOOL");
  return chosen == nullptr ? ASCENDTOOL_BINARY : chosen;
}

std::string source_path(std::string_view relative) {
  return std::string(ASCENDTOOL_SOURCE_DIR "/").append(relative);
}

}  // namespace ascendtool::test
