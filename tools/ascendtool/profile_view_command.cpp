#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "commands.h"
#include "profile/diff/diff.h"
#include "profile/import/upgrade.h"
#include "profile/store/store.h"
#include "profile/viewer/server/http_server.h"
#include "profile/viewer/store_access/import_cache.h"
#include "profile_options.h"

namespace ascendtool::cli {
namespace {

namespace viewer = profile::viewer;

constexpr const char* kProfileViewIntroduction =
    R"(Serves a viewer for a store, or for anything that profile-import takes: the timeline, operators, memory, a cluster's
summary and communication, and SQL. A profile is never written to: it is first imported into a store under
~/.cache/ascendtool ($XDG_CACHE_HOME moves that). The server listens on 127.0.0.1 only; from another machine, reach it
with the ssh line that it prints. Ctrl-C stops it.

Usage: ascendtool profile-view STORE [OPTION...]
       ascendtool profile-view PATH... [OPTION...]

Exit status: 0 stopped; 2 bad usage, no usable profile, or a port that is taken.
)";

constexpr const char* kProfileViewExamples = R"(  ascendtool profile-view ./result_dir
  ascendtool profile-view store --port 9000
  ascendtool profile-view today --baseline last_week      with the differences of profile-diff
  ascendtool profile-view store --port 0 --json           for scripts: prints {"url": "..."} once it listens
)";

constexpr std::int64_t kHighestPort = 65535;
constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP};

/// Makes the first stop signal end `wait` instead of the program. Then the earlier handlers apply again.
class StopRequest {
 public:
  StopRequest() {
    if (::pipe(pipe_ends.data()) != 0) fail("cannot make a pipe: {}", system_message(errno));
    struct sigaction action{};
    action.sa_flags = SA_RESTART;
    action.sa_handler = [](int) { std::ignore = ::write(pipe_ends[1], "!", 1); };
    for (std::size_t i = 0; i < kStopSignals.size(); ++i) {
      ::sigaction(kStopSignals[i], nullptr, &before_[i]);
      // nohup ignores SIGHUP on purpose. A shell ignores SIGINT for every job that a script puts in the
      // background.
      if (before_[i].sa_handler != SIG_IGN || kStopSignals[i] != SIGHUP)
        ::sigaction(kStopSignals[i], &action, nullptr);
    }
  }

  void wait() const {
    // We use poll, because a read would be restarted and ThreadSanitizer delays a handler until the call
    // returns.
    pollfd request{.fd = pipe_ends[0], .events = POLLIN};
    while (::poll(&request, 1, -1) < 0 && errno == EINTR) continue;
    for (std::size_t i = 0; i < kStopSignals.size(); ++i) ::sigaction(kStopSignals[i], &before_[i], nullptr);
  }

 private:
  static inline std::array<int, 2> pipe_ends{};
  std::array<struct sigaction, kStopSignals.size()> before_{};
};

std::string name_of(const std::string& path) { return std::string(file_name_of(absolute_path(path))); }

void check_exists(const std::string& path) {
  if (path.empty()) fail("a path is empty; profile-view needs a store, or a folder or file of a profile");
  if (!path_exists(path)) throw FileError(path, "no such store, folder or file");
}

std::string store_for(const std::vector<std::string>& paths, profile::Source preferred, Job& job) {
  if (paths.size() == 1 && profile::is_store(paths.front())) return paths.front();
  for (const std::string& path : paths) {
    if (profile::is_store(path))
      throw FileError(path, "is a store, and so is viewed alone; --baseline sets one against another");
  }
  std::string store = viewer::import_into_cache(paths, viewer::user_cache_folder(), preferred, job);
  job.inform("its store and markers are in " + store);
  return store;
}

viewer::Baseline baseline_at(const std::string& path, profile::Source preferred, Job& job) {
  viewer::Baseline baseline{name_of(path)};
  baseline.overview = overview_at(path, preferred, baseline.warnings, job);
  report_warnings(baseline.warnings, job);
  return baseline;
}

/// Returns "user@host" for this machine, or only the host if the user is unknown.
std::string ssh_destination() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const char* const user = std::getenv("USER");
  return user == nullptr ? host.data() : fmt::format("{}@{}", user, host.data());
}

std::string address_text(const viewer::HttpServer& server) {
  return fmt::format(
      "Open {0}\nFrom another machine, first run there: ssh -N -L {1}:127.0.0.1:{1} {2}\nCtrl-C stops the "
      "server.\n",
      server.url(), server.port(), printable(ssh_destination()));
}

struct ProfileViewCommand final : Command {
  std::vector<std::string> paths;
  viewer::PortChoice port;
  std::string baseline;
  profile::Source preferred = profile::Source::kDatabase;
  CommonOptions common;

  ProfileViewCommand() : Command("profile-view", kProfileViewIntroduction, kProfileViewExamples) {
    line.positionals(paths);
    line.option(
        "--port", "N", "0 picks any free one (default: 9310, or the next that is free)",
        [&](const Value& value) { port = {static_cast<int>(value.integer(0, kHighestPort)), false}; });
    line.option("--baseline", "OTHER", "a store or profile to set this one against", baseline);
    declare_preference(line, preferred);
    common.declare(line);
  }

  ExitStatus run(const Processes& /*processes*/) override {
    if (paths.empty())
      fail(
          "profile-view needs a store, or a folder or file of a profile; see `ascendtool profile-view "
          "--help`");

    // The cheap checks come first, because an import may take minutes.
    std::ranges::for_each(paths, check_exists);
    if (line.has("--baseline")) check_exists(baseline);
    ConsoleJob job(common, ProgressUnit::kBytes);
    std::optional<profile::CurrentStore> store;  // It must outlive the server.
    viewer::HttpServer server(port);
    viewer::ViewerOptions options{.name = name_of(paths.front())};
    if (paths.size() > 1) options.name += fmt::format(" and {} more", paths.size() - 1);
    options.store_path = store.emplace(store_for(paths, preferred, job), job).path();
    if (line.has("--baseline")) options.baseline = baseline_at(baseline, preferred, job);
    server.serve(std::make_unique<viewer::Viewer>(std::move(options), job));
    const StopRequest stop;
    print_result(common.json ? fmt::format("{{\"url\": \"{}\"}}\n", server.url()) : address_text(server));
    stop.wait();
    return ExitStatus::kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_profile_view_command() { return std::make_unique<ProfileViewCommand>(); }

}  // namespace ascendtool::cli
