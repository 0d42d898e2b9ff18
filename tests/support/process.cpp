#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text/text.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

pid_t start(const std::string& folder, std::vector<std::string> command, const Scratch& streams) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), command[0]);
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Finished& run) {
  return stream << "exit " << run.status << "\nstdout:\n" << run.out << "stderr:\n" << run.err;
}

Finished run_program(const Scratch& folder, const std::vector<std::string>& command,
                     const std::vector<std::string>& environment) {
  std::vector<std::string> line = {"env"};
  line.insert(line.end(), environment.begin(), environment.end());
  line.insert(line.end(), command.begin(), command.end());
  const Scratch streams;  // apart from `folder`, in which tests count the files written
  const int status = wait_for(start(folder.path(), environment.empty() ? command : line, streams));
  return {status, streams.read("out"), streams.read("err")};
}

Finished run_tool(const Scratch& folder, std::vector<std::string> arguments,
                  const std::vector<std::string>& environment) {
  arguments.insert(arguments.begin(), binary_path());
  return run_program(folder, arguments, environment);
}

std::vector<std::string> words(std::string_view line) {
  std::vector<std::string> found;
  for (const std::string_view word : split(line, ' ')) {
    if (!word.empty()) found.emplace_back(word);
  }
  return found;
}

}  // namespace ascendtool::test
