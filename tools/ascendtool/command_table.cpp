#include "command_table.h"

#include <array>
#include <stdexcept>

#include "base/text/text.h"
#include "commands.h"
#include "completions.h"
#include "manual_page.h"
#include "version.h"

namespace ascendtool::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  ExitStatus (*run)(Arguments arguments);
};

constexpr auto kCommands = std::to_array<Command>({
    {"compare", "compare device dumps with golden tensors, and name the operator where the error starts",
     compare_command},
    {"graph-visualize", "show the module trees of two PyTorch or MindSpore dumps side by side",
     graph_visualize_command},
    {"advise", "find the Cube and Vector operators of a model that should have been fused", advise_command},
    {"profile-import", "read profiles of one card or a cluster into a store, and name the slow ranks",
     profile_import_command},
    {"profile-view", "serve a viewer for a profile: timeline, operators, memory, slow ranks and links",
     profile_view_command},
    {"profile-query", "run SQL over all ranks of a store", profile_query_command},
    {"profile-diff", "say what changed between two profiles, or fail a build that got slower",
     profile_diff_command},
    {"inspect", "show what dumps, .npy, .pt and model files hold: types, shapes, ranges, NaN and Inf",
     inspect_command},
    {"convert", "write the tensors of device dumps as .npy, .pt or .bin files, in any layout",
     convert_command},
    {"overflow", "name the operators in which the device detected an overflow", overflow_command},
    {"file_compare", "compare two tensor files, and save the metrics as text", file_compare_command},
});

/// `compare` with other options.
struct Form {
  std::string_view name;
  std::string_view arguments;
  std::string_view markers;
};

constexpr auto kCompareForms = std::to_array<Form>({
    {"-tp", "-tp", "-tp --target_path -i --input_path"},
    {"-m offline_data", "-tp -m offline_data", "offline_data"},
});

std::string usage() {
  std::string text =
      "ascendtool tells why a model on an Ascend NPU is wrong or slow.\n\nUsage: ascendtool COMMAND "
      "[OPTION...]\n\nCommands:\n";
  for (const Command& command : kCommands) text += fmt::format("  {:<17}{}\n", command.name, command.summary);
  return text +
         "\n`ascendtool COMMAND --help` has the options and examples; `ascendtool --version` the version;\n"
         "`ascendtool --generate man|bash|zsh` the manual page, or the completion for that shell.\n";
}

std::vector<std::string> words_of(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  return {words.begin(), words.end()};
}

CommandPage page_of(const Command& command, const Form& form) {
  try {
    command.run(words_of(fmt::format("{} --help", form.arguments)));
  } catch (HelpWanted& wanted) {
    return {std::string(command.name), std::string(command.summary), std::string(form.name),
            words_of(form.markers), std::move(wanted.help)};
  }
  throw std::logic_error("a command ignored --help");
}

std::vector<CommandPage> all_pages() {
  std::vector<CommandPage> pages;
  for (const Command& command : kCommands) {
    pages.push_back(page_of(command, {}));
    if (command.run != compare_command) continue;
    pages.back().switch_of_form = kCompareForms.front().name;
    for (const Form& form : kCompareForms) pages.push_back(page_of(command, form));
  }
  return pages;
}

/// With -op, -i is the number of an input, and does not lead to another form.
std::vector<CommandPage> pages_to_complete() {
  std::vector<CommandPage> pages = all_pages();
  pages.push_back(page_of(kCommands.front(), {"-op", "", "-op --op_name"}));
  return pages;
}

std::string generated(Arguments arguments) {
  const std::string kind = join(arguments, " ");
  if (kind == "man") return manual_page(all_pages());
  if (kind == "bash") return bash_completion(pages_to_complete());
  if (kind == "zsh") return zsh_completion(pages_to_complete());
  fail("--generate needs one of man, bash and zsh");
}

const Command& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (replace_all(command.name, "_", "-") == replace_all(name, "_", "-")) return command;
    names.emplace_back(command.name);
  }
  const std::string hint = suggest_nearest(name, names);
  fail("there is no command {}{}", name, hint.empty() ? "; the commands are " + join(names, ", ") : hint);
}

ExitStatus print(std::string_view text) {
  print_result(text);
  return ExitStatus::kDone;
}

}  // namespace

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
  if (name == "--generate") return print(generated(rest));
  try {
    return find_command(name).run(rest);
  } catch (const HelpWanted& wanted) {
    return print(help_text(wanted.help));
  }
}

}  // namespace ascendtool::cli
