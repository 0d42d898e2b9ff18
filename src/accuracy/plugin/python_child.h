#pragma once

#include <sys/types.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/io/file.h"

namespace ascendtool::plugin {

/// One call of a plug-in failed. Only that call's result is lost, and the run continues.
class PluginFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The child process has ended or was killed, so it accepts no more calls.
class ChildLost : public PluginFailure {
 public:
  ChildLost(const std::string& what, bool hung) : PluginFailure(what), hung_(hung) {}
  bool hung() const { return hung_; }

 private:
  bool hung_;
};

/// Runs a program in the `python3` on PATH, which gets a socket to us as its descriptor 3. Its output goes to
/// stderr. Sending and receiving throw ChildLost if it ends, or does not respond within the timeout.
class PythonChild {
 public:
  /// Throws a PluginFailure if there is no python3.
  PythonChild(std::string_view program, std::chrono::duration<double> timeout);
  PythonChild(const PythonChild&) = delete;
  PythonChild& operator=(const PythonChild&) = delete;
  ~PythonChild();

  void set_timeout(std::chrono::duration<double> timeout) { timeout_ = timeout; }
  void send(std::string_view bytes);
  std::string receive(std::size_t size);

 private:
  void wait_until_ready(short event);
  [[noreturn]] void fail_ended();
  /// Gives the child a moment to end by itself, then kills it. Returns its wait status.
  int stop(std::chrono::milliseconds grace);

  Descriptor socket_;
  pid_t id_ = -1;
  std::chrono::duration<double> timeout_;
};

}  // namespace ascendtool::plugin
