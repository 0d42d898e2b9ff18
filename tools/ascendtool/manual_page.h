#pragma once

#include <span>
#include <string>

#include "command_help.h"

namespace ascendtool::cli {

/// ascendtool(1), in roff.
std::string manual_page(std::span<const CommandPage> pages);

}  // namespace ascendtool::cli
