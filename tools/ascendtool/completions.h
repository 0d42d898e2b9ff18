#pragma once

#include <span>
#include <string>

#include "command_help.h"

// Of the forms of one command, the last whose marker is on the line counts.

namespace ascendtool::cli {

std::string bash_completion(std::span<const CommandPage> pages);
std::string zsh_completion(std::span<const CommandPage> pages);

}  // namespace ascendtool::cli
