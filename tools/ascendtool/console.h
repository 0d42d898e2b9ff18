#pragma once

#include <chrono>
#include <mutex>
#include <span>
#include <string>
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

/// This process's place in a job. Without --mpi it is the only one.
struct Processes {
  Peers* peers = nullptr;
  unsigned cores = 0;  ///< its share of those that it may use; 0 for all

  /// Then it only works for rank 0, and neither writes results nor prints.
  bool is_helper() const;
};

/// Sends logs to stderr. To be called before anything else.
void start_logging();
/// May have several lines.
void log_error(std::string_view message);

/// Writes the result to stdout. Throws an Error if that fails.
void print_result(std::string_view text);

/// Whether stdout is a terminal that wants it.
bool prints_in_colour();
void forbid_colour();
Screen make_screen();

/// Names each of the files on stderr, and returns the exit status for having met them.
ExitStatus report_unreadable(std::span<const FileError> unreadable);

enum class ProgressUnit : std::uint8_t { kItems, kBytes };

/// Appears on a terminal once a step has taken long enough to wonder.
class ProgressBar {
 public:
  explicit ProgressBar(ProgressUnit unit) : unit_(unit) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Safe on any thread.
  void update(std::size_t done, std::size_t total);

 private:
  using Clock = std::chrono::steady_clock;

  void erase();

  ProgressUnit unit_;
  std::mutex mutex_;
  Clock::time_point next_draw_ = Clock::now() + std::chrono::milliseconds(500);
  bool visible_ = false;
};

/// A job whose messages and progress go to stderr, as much of them as the options ask for.
class ConsoleJob : public Job {
 public:
  explicit ConsoleJob(const CommonOptions& options, ProgressUnit unit = ProgressUnit::kItems,
                      const Processes& processes = {});

 private:
  ProgressBar bar_;
};

}  // namespace ascendtool::cli
