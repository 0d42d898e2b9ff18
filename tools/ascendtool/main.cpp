#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <new>

#include "base/output_file.h"
#include "base/text.h"
#include "commands.h"
#include "tensor/tile_kernels.h"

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

std::string usage() {
  std::string text =
      "ascendtool tells why a model on an Ascend NPU is wrong or slow.\n\nUsage: ascendtool COMMAND "
      "[OPTION...]\n\nCommands:\n";
  for (const Command& command : kCommands) text += fmt::format("  {:<17}{}\n", command.name, command.summary);
  return text +
         "\n`ascendtool COMMAND --help` has the options and examples; `ascendtool --version` the version.\n";
}

ExitStatus run(Arguments arguments) {
  if (arguments.empty()) {
    fmt::print(stderr, "{}", usage());
    return ExitStatus::kUnusable;
  }
  const std::string& name = arguments.front();
  const bool wants_help = name == "-h" || name == "--help" || name == "help";
  if (wants_help && arguments.size() > 1) return run(std::vector<std::string>{arguments[1], "--help"});
  if (wants_help || name == "--version") {
    print_result(wants_help ? usage()
                            : fmt::format("ascendtool {} ({})\n", ASCENDTOOL_VERSION, simd_target_name()));
    return ExitStatus::kDone;
  }
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (replace_all(command.name, "_", "-") == replace_all(name, "_", "-"))
      return command.run(arguments.subspan(1));
    names.emplace_back(command.name);
  }
  const std::string hint = suggest_nearest(name, names);
  fail("there is no command {}{}", name, hint.empty() ? "; the commands are " + join(names, ", ") : hint);
}

void clean_up_and_end(int signal_number) {
  remove_unpublished_files();
  ::raise(signal_number);
}

void prepare_process() {
  struct sigaction action{};
  action.sa_handler = clean_up_and_end;
  action.sa_flags = SA_RESETHAND;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    ::sigaction(signal_number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) ::sigaction(signal_number, &action, nullptr);  // as under nohup
  }
  // A quota on file size then reads as a full disk, with a message and no half file.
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
    return static_cast<int>(run(std::vector<std::string>(words + 1, words + count)));
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return static_cast<int>(ExitStatus::kUnusable);
}
