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
  std::map<std::int64_t, double> shares_done;    ///< of the cards that wait or are being parsed
  std::map<std::int64_t, std::string> failures;  ///< of the last try
};

/// Parses the deferred cards of a store on request, in the background. They wait while another process
/// writes to the store. Safe on any thread.
class Parser {
 public:
  /// It uses the job's workers as long as it lives.
  Parser(std::string store_path, Job& job);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  /// Drops what is half parsed.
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
  bool is_waiting_ = false;  ///< so that the user is told once, not at every try
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace ascendtool::profile::view
