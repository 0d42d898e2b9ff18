#include <sys/resource.h>

#include <csignal>
#include <new>

#include "base/io/output_file.h"
#include "command_table.h"

namespace ascendtool::cli {
namespace {

/// The handler stays until the files are gone, since a second signal may reach another thread meanwhile.
void clean_up_and_end(int signal_number) {
  remove_unpublished_files();
  static_cast<void>(std::signal(signal_number, SIG_DFL));
  ::raise(signal_number);
}

void prepare_process() {
  struct sigaction action{};
  action.sa_handler = clean_up_and_end;
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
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
    return static_cast<int>(run_command(std::vector<std::string>(words + 1, words + count)));
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return static_cast<int>(ExitStatus::kUnusable);
}
