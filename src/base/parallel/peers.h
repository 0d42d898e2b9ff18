#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel/job.h"
#include "base/record.h"

// A job may span several processes. Process 0 is the coordinator: it alone plans, writes and prints. Each
// other process is a worker process. It sends one Greeting, and then a Reply for each WorkRequest. A
// WorkRequest without items tells it to stop.

namespace ascendtool {

/// Carries bytes among the processes of one job, which are numbered from 0.
class Transport {
 public:
  struct Message {
    int sender = 0;
    std::string bytes;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  /// Waits until all messages have been sent.
  virtual ~Transport() = default;

  virtual int own_number() const = 0;
  virtual int process_count() const = 0;

  /// This never waits for the receiver, and is safe on any thread.
  virtual void send(int receiver, std::string bytes) = 0;
  /// Waits for a message from any process. Messages may arrive in any order.
  virtual Message receive() = 0;
};

/// This says what the processes of a job should have in common, and where one of them runs.
struct Identity {
  std::string version;
  std::string simd_target;
  std::string host;
};

/// The first field must stay first, so that an error can name a different version.
struct Greeting {
  Identity identity;
  unsigned threads = 0;
  std::optional<std::string> failure;  ///< why the process cannot take part
};

/// A request is the work for one thread.
struct WorkRequest {
  std::size_t bundle = 0;
  std::vector<std::string> items;
};

struct Reply {
  std::size_t bundle = 0;
  std::vector<std::string> results;
  std::optional<std::string> failure;  ///< the error, in place of the results
};

ASCENDTOOL_ALL_FIELDS(Identity, version, simd_target, host)
ASCENDTOOL_ALL_FIELDS(Greeting, identity, threads, failure)
ASCENDTOOL_ALL_FIELDS(WorkRequest, bundle, items)
ASCENDTOOL_ALL_FIELDS(Reply, bundle, results, failure)

struct MessageOrigin {
  [[noreturn]] static void fail() {
    ascendtool::fail("the MPI ranks do not understand each other; run one ascendtool command on all of them");
  }
};

template <class Item>
Item decode_message(std::string_view bytes) {
  return decode_record<Item, MessageOrigin>(bytes);
}

/// This thread waits for messages. It is started before a job's Workers, because they take all threads that a
/// limit allows.
class MessageThread {
 public:
  bool exists() const { return threads_.jobs() == 2; }

  /// Runs both functions at the same time, until both return. Other processes wait for them, so an exception
  /// from either aborts this process. The launcher then ends the job.
  void run_together(const std::function<void()>& work, const std::function<void()>& exchange_messages) {
    threads_.for_each(2, [&](std::size_t side) {
      try {
        (side == 0 ? work : exchange_messages)();
      } catch (...) {
        std::terminate();
      }
    });
  }

 private:
  Workers threads_{2};
};

/// This is one parallel map as the coordinator sees it. The functions are called from several threads.
struct SharedItems {
  std::vector<std::uint64_t> bytes;  ///< the size of each item's input
  std::function<void(std::size_t item)> work_here;
  std::function<std::string(std::size_t item)> describe;
  std::function<void(std::size_t item, std::string_view result)> accept;
  Progress progress;
};

/// A handler receives what `SharedItems::describe` returned, and returns what `SharedItems::accept` takes.
using RequestHandler = std::function<std::string(std::string_view description)>;

/// This connects one process to the other processes of its job.
class Peers {
 public:
  Peers(std::unique_ptr<Transport> transport, Identity identity);
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  ~Peers();

  bool is_coordinator() const { return is_coordinator_; }

  // The coordinator calls the next two functions, from one thread at a time.

  /// Works on the items with the threads of all processes. If an item fails, no more are started, and this
  /// throws when the running ones have ended.
  void share(const SharedItems& items, Job& job);
  /// Stops the worker processes. After that, a failure of one of them cannot interrupt the writing of
  /// results.
  void dismiss();

  // A worker process calls one of the next two functions.

  /// Answers requests, and returns when the coordinator calls `dismiss`.
  void serve(const RequestHandler& answer, Workers& workers);
  /// Refuses to work. The coordinator then fails with this cause, unless it has no work to share.
  void decline(const std::string& cause);

 private:
  void require_message_thread() const;
  void await_greetings();
  void check_greetings(Job& job) const;

  std::unique_ptr<Transport> transport_;  // null once the job is over
  MessageThread message_thread_;
  bool is_coordinator_;
  Identity identity_;
  std::vector<Greeting> greetings_;  // by process number
};

/// Returns a text such as "MPI rank 2 on node7".
std::string process_name(std::size_t number, const Greeting& greeting);

}  // namespace ascendtool
