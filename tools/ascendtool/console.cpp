#include "console.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/parallel/peers.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::cli {
namespace {

constexpr std::int64_t kMaxJobs = 4096;
constexpr std::size_t kBarWidth = 40;
constexpr auto kRedrawInterval = std::chrono::milliseconds(100);

bool is_colour_disabled = false;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1 && environment("TERM") != "dumb"; }
bool wants_colour(int descriptor) { return is_terminal(descriptor) && environment("NO_COLOR").empty(); }

}  // namespace

void CommonOptions::declare(CommandLine& line) {
  line.section("General");
  line.flag("--json", "print one JSON document instead of the summary", json);
  line.option("--jobs", "N", "threads to use (default: every core)",
              [this](const Value& value) { jobs = static_cast<unsigned>(value.integer(1, kMaxJobs)); });
  line.flag("--quiet", "log errors only, and show no progress", quiet);
  line.flag("--verbose", "log each step", verbose);
}

bool Processes::is_worker_process() const { return peers != nullptr && !peers->is_coordinator(); }

void start_logging() {
  spdlog::set_default_logger(spdlog::stderr_color_mt(
      "ascendtool", wants_colour(STDERR_FILENO) ? spdlog::color_mode::always : spdlog::color_mode::never));
  spdlog::set_pattern("%^%l:%$ %v");
}

void log_error(std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(message, '\n')) lines.push_back(printable(line));
  spdlog::error("{}", join(lines, "\n"));
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write to stdout: {}", system_message(errno));
  }
}

bool prints_in_colour() { return !is_colour_disabled && wants_colour(STDOUT_FILENO); }
void disable_colour() { is_colour_disabled = true; }
Screen make_screen() { return Screen(prints_in_colour()); }

ExitStatus report_unreadable(std::span<const FileError> unreadable) {
  for (const FileError& error : unreadable) spdlog::error("{}", printable(error.what()));
  return unreadable.empty() ? ExitStatus::kDone : ExitStatus::kSomeUnreadable;
}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::update(std::size_t done, std::size_t total) {
  const std::scoped_lock lock(mutex_);
  if (Clock::now() < next_draw_ && done < total) return;
  next_draw_ = std::max(next_draw_, Clock::now() + kRedrawInterval);
  if (done >= total) return erase();
  const std::size_t filled = done * kBarWidth / total;
  const auto amount = [this](std::size_t count) {
    return unit_ == ProgressUnit::kBytes ? byte_size(count) : std::to_string(count);
  };
  const std::string bar = fmt::format("\r[{}{}] {} of {}\x1b[K", std::string(filled, '#'),
                                      std::string(kBarWidth - filled, '.'), amount(done), amount(total));
  visible_ = std::fputs(bar.c_str(), stderr) >= 0;
}

void ProgressBar::erase() {
  if (visible_) visible_ = std::fputs("\r\x1b[K", stderr) < 0;
}

ConsoleJob::ConsoleJob(const CommonOptions& options, ProgressUnit unit, const Processes& processes)
    : Job(options.jobs == 0 ? processes.cores : options.jobs), bar_(unit) {
  peers = processes.peers;
  if (processes.is_worker_process()) return;
  spdlog::set_level(options.quiet     ? spdlog::level::err
                    : options.verbose ? spdlog::level::debug
                                      : spdlog::level::info);
  explain = [](const std::string& message) { spdlog::debug("{}", printable(message)); };
  inform = [](const std::string& message) { spdlog::info("{}", printable(message)); };
  warn = [](const std::string& message) { spdlog::warn("{}", printable(message)); };
  if (!options.quiet && is_terminal(STDERR_FILENO)) {
    progress = [this](std::size_t done, std::size_t total) { bar_.update(done, total); };
  }
}

}  // namespace ascendtool::cli
