#pragma once

#include <span>
#include <string>
#include <vector>

namespace ascendtool::cli {

struct OptionHelp {
  std::vector<std::string> names;
  std::string value_name;  ///< It is empty for a flag, and in brackets if the value is optional.
  std::string text;
  std::string section;
};

/// Describes a subcommand. The help, the manual page and the completions are written from it.
struct CommandHelp {
  std::string introduction;  ///< One of its paragraphs starts with "Usage: ".
  std::vector<OptionHelp> options;
  std::string examples;
  bool takes_paths = false;  ///< whether it takes paths besides its options
};

/// Describes a subcommand, or another form of it that has different options.
struct CommandPage {
  std::string command;
  std::string summary;               ///< Only the usual form has one.
  std::string form;                  ///< a name such as "-tp", or empty for the usual form
  std::vector<std::string> markers;  ///< Any of these words selects the form.
  CommandHelp help;
  std::string form_switch;  ///< an option that selects another form, and so is not in `help`
};

/// Returns what `--help` prints.
std::string help_text(const CommandHelp& help);

/// Returns the manual page ascendtool(1) in roff.
std::string manual_page(std::span<const CommandPage> pages);

// If the command line has the markers of several forms, the completion scripts use the last of those pages.
std::string bash_completion(std::span<const CommandPage> pages);
std::string zsh_completion(std::span<const CommandPage> pages);

}  // namespace ascendtool::cli
