#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <new>

#include "base/io/output_file.h"
#include "base/io/temporary_folder.h"
#include "base/text/text.h"
#include "commands.h"
#include "processes.h"
#include "version.h"

namespace ascendtool::cli {
namespace {

using CommandFactory = std::unique_ptr<Command> (*)();

struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  CommandFactory make;
};

constexpr auto kCommands = std::to_array<CommandEntry>({
    {"compare", "compare device dumps with golden tensors, and name the operator where the error starts",
     make_compare_command},
    {"graph-visualize", "show the module trees of two PyTorch or MindSpore dumps side by side",
     make_graph_visualize_command},
    {"advise", "find the Cube and Vector operators of a model that should have been fused",
     make_advise_command},
    {"profile-import", "read profiles of one rank or a cluster into a store, and name the slow ranks",
     make_profile_import_command},
    {"profile-view", "serve a viewer for a profile: timeline, operators, memory, slow ranks and links",
     make_profile_view_command},
    {"profile-query", "run SQL over all ranks of a store", make_profile_query_command},
    {"profile-diff", "say what changed between two profiles, or fail a build that got slower",
     make_profile_diff_command},
    {"inspect", "show what dumps, .npy, .pt and model files hold: types, shapes, ranges, NaN and Inf",
     make_inspect_command},
    {"convert", "write the tensors of device dumps as .npy, .pt or .bin files, in any layout",
     make_convert_command},
    {"overflow", "name the operators in which the device detected an overflow", make_overflow_command},
    {"file_compare", "compare two tensor files, and save the metrics as text", make_file_compare_command},
});

/// Another form of a command, which has different options.
struct CommandForm {
  std::string_view command;
  std::string_view name;
  std::string_view markers;  ///< the words by which the shell completions recognise the form
  bool (*is_selected)(Arguments arguments);
  CommandFactory make;
};

constexpr auto kForms = std::to_array<CommandForm>({
    {"compare", "-tp", "-tp --target_path -i --input_path", selects_framework_dumps,
     make_compare_modules_command},
    {"compare", "-m offline_data", "offline_data", selects_offline_data, make_compare_offline_data_command},
});

bool asks_for_help(Arguments arguments) {
  return std::ranges::any_of(arguments,
                             [](const std::string& word) { return word == "-h" || word == "--help"; });
}

std::string usage() {
  std::string text =
      "ascendtool tells why a model on an Ascend NPU is wrong or slow.\n\nUsage: ascendtool COMMAND "
      "[OPTION...]\n\nCommands:\n";
  for (const CommandEntry& command : kCommands)
    text += fmt::format("  {:<17}{}\n", command.name, command.summary);
  return text +
         "\n`ascendtool COMMAND --help` has the options and examples; `ascendtool --version` the version;\n"
         "`ascendtool --generate man|bash|zsh` the manual page, or the completion for that shell.\n";
}

CommandPage page_of(const CommandForm& form) {
  const std::vector<std::string_view> markers = split(form.markers, ' ');
  return {.command = std::string(form.command),
          .form = std::string(form.name),
          .markers = {markers.begin(), markers.end()},
          .help = form.make()->line.help()};
}

std::vector<CommandPage> all_pages() {
  std::vector<CommandPage> pages;
  for (const CommandEntry& command : kCommands) {
    const std::size_t usual = pages.size();
    pages.push_back({.command = std::string(command.name),
                     .summary = std::string(command.summary),
                     .help = command.make()->line.help()});
    for (const CommandForm& form : kForms) {
      if (form.command != command.name) continue;
      if (pages[usual].form_switch.empty()) pages[usual].form_switch = form.name;
      pages.push_back(page_of(form));
    }
  }
  return pages;
}

/// With -op, the option -i is the number of an input and does not select another form.
std::vector<CommandPage> pages_to_complete() {
  std::vector<CommandPage> pages = all_pages();
  pages.push_back(page_of({"compare", "-op", "-op --op_name", nullptr, make_compare_command}));
  return pages;
}

std::string generated_text(Arguments arguments) {
  const std::string kind = join(arguments, " ");
  if (kind == "man") return manual_page(all_pages());
  if (kind == "bash") return bash_completion(pages_to_complete());
  if (kind == "zsh") return zsh_completion(pages_to_complete());
  fail("--generate needs one of man, bash and zsh");
}

const CommandEntry& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const CommandEntry& command : kCommands) {
    if (replace_all(command.name, "_", "-") == replace_all(name, "_", "-")) return command;
    names.emplace_back(command.name);
  }
  const std::string hint = suggest_nearest(name, names);
  fail("there is no command {}{}", name, hint.empty() ? "; the commands are " + join(names, ", ") : hint);
}

std::unique_ptr<Command> make_command(const CommandEntry& command, Arguments arguments) {
  for (const CommandForm& form : kForms) {
    if (form.command == command.name && form.is_selected(arguments)) return form.make();
  }
  return command.make();
}

ExitStatus print(std::string_view text) {
  print_result(text);
  return ExitStatus::kDone;
}

/// Throws an Error for what ends with exit status 2.
ExitStatus run_command(Arguments arguments) {
  if (arguments.empty()) {
    fmt::print(stderr, "{}", usage());
    return ExitStatus::kUnusable;
  }
  const std::string& name = arguments.front();
  const Arguments rest = arguments.subspan(1);
  if (name == "-h" || name == "--help" || name == "help")
    return rest.empty() ? print(usage()) : run_command(std::vector<std::string>{rest.front(), "--help"});
  if (name == "--version") return print(version_line());
  if (name == "--generate") return print(generated_text(rest));
  const std::unique_ptr<Command> command = make_command(find_command(name), rest);
  if (asks_for_help(rest)) return print(help_text(command->line.help()));
  return run_on_processes(command->line, rest, [&](const Processes& processes) {
    command->line.parse(rest);
    return command->run(processes);
  });
}

/// The handler stays installed until the files are removed, because a second signal may reach another thread.
void clean_up_and_exit(int signal_number) {
  remove_unpublished_files();
  remove_temporary_folders();
  static_cast<void>(std::signal(signal_number, SIG_DFL));
  ::raise(signal_number);
}

void prepare_process() {
  struct sigaction action{};
  action.sa_handler = clean_up_and_exit;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction inherited{};
    ::sigaction(signal_number, nullptr, &inherited);
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (inherited.sa_handler != SIG_IGN) ::sigaction(signal_number, &action, nullptr);
  }
  // Without SIGXFSZ, a limit on file size acts like a full disk: we print a message and clean up.
  struct sigaction ignore{};
  ignore.sa_handler = SIG_IGN;
  ::sigaction(SIGXFSZ, &ignore, nullptr);
  // Every thread has several files open, and a server has hundreds of threads.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace
}  // namespace ascendtool::cli

int main(int count, char** words) {
  using namespace ascendtool::cli;
  try {
    start_logging();
    prepare_process();
    return static_cast<int>(run_command(std::vector<std::string>(words + 1, words + count)));
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return static_cast<int>(ExitStatus::kUnusable);
}
