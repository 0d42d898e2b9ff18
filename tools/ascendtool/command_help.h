#pragma once

#include <string>
#include <vector>

namespace ascendtool::cli {

struct OptionHelp {
  std::vector<std::string> names;
  std::string value_name;  ///< empty for a flag; in brackets if the value may be left out
  std::string text;
  std::string section;
};

/// All that a subcommand says of itself. The help, the manual page and the completions are written from it.
struct CommandHelp {
  std::string introduction;  ///< paragraphs, of which one starts with "Usage: "
  std::vector<OptionHelp> options;
  std::string examples;
  bool takes_paths = false;  ///< besides its options
};

/// What `--help` prints.
std::string help_text(const CommandHelp& help);

/// A subcommand, or another form of it that has other options.
struct CommandPage {
  std::string command;
  std::string summary;
  std::string form;                  ///< such as "-tp"; empty for the usual one
  std::vector<std::string> markers;  ///< any of these words selects the form
  CommandHelp help;
  std::string switch_of_form;  ///< an option that the help lacks, since it leads to another form
};

}  // namespace ascendtool::cli
