#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/parallel/job.h"

namespace ascendtool::profile::view {

struct ParsingState {
  std::map<std::int64_t, double> shares_done;    ///< the progress of queued and running ranks, by entry id
  std::map<std::int64_t, std::string> failures;  ///< the errors of the last attempts, by entry id
};

/// Parses the deferred ranks of a store on request. It waits while another process writes to the store, and
/// it is thread-safe.
class Parser {
 public:
  /// The parser uses the job's workers until it is destroyed.
  Parser(std::string store_path, Job& job);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  /// Discards a rank that is only partly parsed.
  ~Parser();

  void want(const std::vector<std::int64_t>& cards);
  ParsingState state();

 private:
  void serve();
  void parse(const std::vector<std::int64_t>& cards);
  void wait_for_other_writer();
  void end(std::int64_t card, const std::string& failure);

  std::string store_path_;
  Job& job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  ParsingState state_;
  bool is_waiting_ = false;  ///< set once the user was told about the wait
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace ascendtool::profile::view
