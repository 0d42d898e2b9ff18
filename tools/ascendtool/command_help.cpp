#include "command_help.h"

#include <fmt/core.h>

#include "base/text/text.h"

namespace ascendtool::cli {
namespace {

constexpr std::size_t kHelpColumn = 36;
constexpr std::size_t kHelpWidth = 110;

std::string help_entry(const std::string& usage, std::string_view help) {
  std::string text = "  " + usage;
  std::size_t column = text.size();
  for (const std::string_view word : split(help, ' ')) {
    const bool starts_line =
        column < kHelpColumn || text.size() == usage.size() + 2 || column + word.size() >= kHelpWidth;
    if (starts_line && column >= kHelpColumn) {
      text += '\n';
      column = 0;
    }
    const std::size_t padding = starts_line ? kHelpColumn - column : 1;
    text.append(padding, ' ').append(word);
    column += padding + word.size();
  }
  return text + '\n';
}

}  // namespace

std::string help_text(const CommandHelp& help) {
  std::string text = help.introduction;
  std::string_view section;
  for (const OptionHelp& option : help.options) {
    if (option.section != section) text += fmt::format("\n{}:\n", section = option.section);
    text += help_entry(join(option.names, ", ") + (option.value_name.empty() ? "" : " ") + option.value_name,
                       option.text);
  }
  return text + "\nExamples:\n" + help.examples;
}

}  // namespace ascendtool::cli
