#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/parallel/job.h"

namespace ascendtool::profile::viewer {

struct ParsingState {
  std::map<std::int64_t, double> shares_done;    ///< the progress of queued and running ranks, by entry id
  std::map<std::int64_t, std::string> failures;  ///< the errors of the last attempts, by entry id
};

/// Parses the deferred ranks of a store on request. It waits while another process writes to the store, and
/// it is thread-safe.
class BackgroundParser {
 public:
  /// The parser uses the job's workers until it is destroyed.
  BackgroundParser(std::string store_path, Job& job);
  BackgroundParser(const BackgroundParser&) = delete;
  BackgroundParser& operator=(const BackgroundParser&) = delete;
  /// Discards a rank that is only partly parsed.
  ~BackgroundParser();

  void enqueue(const std::vector<std::int64_t>& entry_ids);
  ParsingState state();

 private:
  void run();
  void parse(const std::vector<std::int64_t>& entry_ids);
  void wait_for_other_writer();
  void finish(std::int64_t entry_id, const std::string& failure);

  std::string store_path_;
  Job& job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  ParsingState state_;
  bool is_waiting_ = false;  ///< set once the user was told about the wait
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace ascendtool::profile::viewer
