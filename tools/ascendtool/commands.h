#pragma once

#include <memory>
#include <string>
#include <utility>

#include "command_line.h"
#include "console.h"

namespace ascendtool::cli {

/// A subcommand. Its constructor only declares the options in `line`, so the help, the manual page and the
/// completions can list them without running anything.
struct Command {
  CommandLine line;

  Command(std::string name, std::string introduction, std::string examples)
      : line(std::move(name), std::move(introduction), std::move(examples)) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// Does the work, after `line` has parsed the arguments. Throws an Error for what ends with exit status 2.
  virtual ExitStatus run(const Processes& processes) = 0;
};

// `compare` has three forms, in which several options mean different things.

/// Returns the form for operator dumps and plain files, with the options of msaccucmp.
std::unique_ptr<Command> make_compare_command();
/// Returns the form for operator dumps with the options of `msprobe compare -m offline_data`.
std::unique_ptr<Command> make_compare_offline_data_command();
bool selects_offline_data(Arguments arguments);
/// Returns the form for the dumps of PyTorch and MindSpore.
std::unique_ptr<Command> make_compare_modules_command();
bool selects_framework_dumps(Arguments arguments);

std::unique_ptr<Command> make_graph_visualize_command();
std::unique_ptr<Command> make_advise_command();
std::unique_ptr<Command> make_profile_import_command();
std::unique_ptr<Command> make_profile_view_command();
std::unique_ptr<Command> make_profile_query_command();
std::unique_ptr<Command> make_profile_diff_command();
std::unique_ptr<Command> make_inspect_command();
std::unique_ptr<Command> make_convert_command();
std::unique_ptr<Command> make_overflow_command();
std::unique_ptr<Command> make_file_compare_command();

}  // namespace ascendtool::cli
