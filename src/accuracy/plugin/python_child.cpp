#include "accuracy/plugin/python_child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/error.h"

namespace ascendtool::plugin {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kChannelDescriptor = 3;
/// This is long enough for Python to flush a plug-in's own files when it exits.
constexpr auto kExitGracePeriod = 2000ms;

/// `-c` puts the working folder on Python's path, where a user's json.py would hide the standard library's.
constexpr std::string_view kLauncher =
    "import sys; sys.path[:] = [p for p in sys.path if p]; exec(compile(sys.argv.pop(), 'ascendtool', "
    "'exec'))";

pid_t spawn_python(std::string_view program, int channel) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, channel, kChannelDescriptor);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // -B stops Python from writing __pycache__ into the plug-ins' folder, which is an input.
  std::array<std::string, 6> words{"python3", "-B", "-u", "-c", std::string(kLauncher), std::string(program)};
  std::array<char*, words.size() + 1> arguments{};
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  pid_t id = -1;
  const int error = ::posix_spawnp(&id, "python3", &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw PluginFailure("cannot start python3: " + system_message(error));
  return id;
}

}  // namespace

PythonChild::PythonChild(std::string_view program, std::chrono::duration<double> timeout)
    : timeout_(timeout) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw PluginFailure("cannot start python3: " + system_message(errno));
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor child_end(ends[1]);
  id_ = spawn_python(program, child_end.get());
}

PythonChild::~PythonChild() { stop(kExitGracePeriod); }

void PythonChild::send(std::string_view bytes) {
  while (!bytes.empty()) {
    wait_until_ready(POLLOUT);
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EINTR && errno != EAGAIN) fail_ended();
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

// We allocate memory for the bytes that arrive, and never for a size that the child only announces.
std::string PythonChild::receive(std::size_t size) {
  constexpr std::size_t kPiece = 1 << 18;
  std::string bytes;
  while (bytes.size() < size) {
    wait_until_ready(POLLIN);
    const std::size_t have = bytes.size();
    bytes.resize(have + std::min(kPiece, size - have));
    const ssize_t got = ::recv(socket_.get(), &bytes[have], bytes.size() - have, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN)) fail_ended();
    bytes.resize(have + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return bytes;
}

void PythonChild::wait_until_ready(short event) {
  constexpr int kStepMs = 50;
  const Clock::time_point start = Clock::now();
  pollfd request{socket_.get(), event, 0};
  while (::poll(&request, 1, kStepMs) <= 0) {
    if (Clock::now() - start < timeout_) continue;
    stop(0ms);
    throw ChildLost(fmt::format("no answer within {:g} s (--plugin-timeout)", timeout_.count()), true);
  }
}

void PythonChild::fail_ended() {
  const int status = stop(kExitGracePeriod);
  throw ChildLost(WIFSIGNALED(status) ? fmt::format("python3 was ended by signal {}", WTERMSIG(status))
                                      : fmt::format("python3 exited with status {}", WEXITSTATUS(status)),
                  false);
}

int PythonChild::stop(std::chrono::milliseconds grace) {
  socket_ = Descriptor();
  const pid_t id = std::exchange(id_, -1);
  int status = 0;
  if (id < 0) return status;
  for (const Clock::time_point deadline = Clock::now() + grace; Clock::now() < deadline;) {
    if (::waitpid(id, &status, WNOHANG) != 0) return status;
    std::this_thread::sleep_for(2ms);
  }
  ::kill(id, SIGKILL);
  ::waitpid(id, &status, 0);
  return status;
}

}  // namespace ascendtool::plugin
