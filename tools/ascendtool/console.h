#pragma once

#include <chrono>
#include <mutex>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/parallel/job.h"
#include "base/report/screen.h"
#include "command_line.h"

namespace ascendtool::cli {

enum class ExitStatus : std::uint8_t {
  kDone = 0,
  kGateFailed = 1,
  kUnusable = 2,        ///< a usage error or unusable input; nothing was written
  kSomeUnreadable = 3,  ///< results were written
};

/// The options of every subcommand.
struct CommonOptions {
  unsigned jobs = 0;
  bool quiet = false;
  bool verbose = false;
  bool json = false;

  void declare(CommandLine& line);
};

/// Describes the role of this process in a job. Without --mpi it is the only process.
struct Processes {
  Peers* peers = nullptr;
  unsigned cores = 0;  ///< the number of cores for this process, or 0 for all

  /// A worker process only does work for rank 0. It writes no results and prints nothing.
  bool is_worker_process() const;
};

/// Sends logs to stderr. Call this before anything else.
void start_logging();
/// The message may have several lines.
void log_error(std::string_view message);

/// Writes the result to stdout. Throws an Error if that fails.
void print_result(std::string_view text);

/// Returns whether stdout is a terminal and colour is allowed.
bool prints_in_colour();
void disable_colour();
Screen make_screen();

/// Logs each error, and returns kSomeUnreadable if there is any.
ExitStatus report_unreadable(std::span<const FileError> unreadable);

enum class ProgressUnit : std::uint8_t { kItems, kBytes };

/// The bar appears only after half a second, so short runs do not show it.
class ProgressBar {
 public:
  explicit ProgressBar(ProgressUnit unit) : unit_(unit) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// This may be called on any thread.
  void update(std::size_t done, std::size_t total);

 private:
  using Clock = std::chrono::steady_clock;

  void erase();

  ProgressUnit unit_;
  std::mutex mutex_;
  Clock::time_point next_draw_ = Clock::now() + std::chrono::milliseconds(500);
  bool visible_ = false;
};

/// A job that sends its messages and progress to stderr. --quiet and --verbose decide how much is shown.
class ConsoleJob : public Job {
 public:
  explicit ConsoleJob(const CommonOptions& options, ProgressUnit unit = ProgressUnit::kItems,
                      const Processes& processes = {});

 private:
  ProgressBar bar_;
};

}  // namespace ascendtool::cli
