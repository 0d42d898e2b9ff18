#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel/job.h"
#include "base/parallel/message_thread.h"
#include "base/parallel/messages.h"
#include "base/parallel/transport.h"

namespace ascendtool {

/// One parallel map as its leader sees it. The functions are called from several threads.
struct SharedItems {
  std::vector<std::uint64_t> bytes;  ///< of each item's input
  std::function<void(std::size_t item)> work_here;
  std::function<std::string(std::size_t item)> describe;
  std::function<void(std::size_t item, std::string_view result)> accept;
  Progress progress;
};

/// From what `SharedItems::describe` gave to what `SharedItems::accept` takes.
using Answerer = std::function<std::string(std::string_view description)>;

/// The processes of one job, as one of them sees them. Process 0 leads: it alone plans, writes and prints.
/// The others help, and do nothing but `serve`.
class Peers {
 public:
  Peers(std::unique_ptr<Transport> transport, Identity identity);
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  ~Peers();

  bool is_leader() const { return is_leader_; }

  // For the leader, from one thread at a time.

  /// Works on the items with the threads of all processes. If some fail, no more are started, and this throws
  /// when the others have ended.
  void share(const SharedItems& items, Job& job);
  /// Ends the helpers. After that, no loss of theirs can interrupt the writing of results.
  void dismiss();

  // For a helper.

  /// Returns when it is dismissed.
  void serve(const Answerer& answer, Workers& workers);
  /// In place of `serve`. The leader then fails with this cause, unless it has no work to share.
  void decline(const std::string& cause);

 private:
  void require_correspondent() const;
  void await_greetings();
  void check_greetings(Job& job) const;

  std::unique_ptr<Transport> transport_;  // null once the job is over
  MessageThread correspondent_;
  bool is_leader_;
  Identity identity_;
  std::vector<Greeting> greetings_;  // by process
};

/// "MPI rank 2 on node7"
std::string process_name(std::size_t number, const Greeting& greeting);

}  // namespace ascendtool
