#include "mpi_transport.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/error.h"

// No result of an MPI call is checked: a failure ends the whole job, which is MPI's default and what we want.

namespace ascendtool::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kTag = 0;
// MPI's blocking calls spin, which would take a core from the work. So we poll, and sleep in between for a
// fraction of the time since the last message.
constexpr int kIdleTimePerPause = 16;
constexpr Clock::duration kShortestPause = std::chrono::microseconds(20);
constexpr Clock::duration kLongestPause = std::chrono::milliseconds(1);

/// A message that is being sent or received.
struct Transfer {
  Transport::Message message;
  MPI_Request request = MPI_REQUEST_NULL;

  bool is_complete() {
    int is_done = 0;
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return is_done != 0;
  }
};

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiTransport() override {
    for (Transfer& transfer : outgoing_) MPI_Wait(&transfer.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  int own_number() const override { return rank_; }
  int process_count() const override { return size_; }

  void send(int receiver, std::string bytes) override {
    if (bytes.size() > std::numeric_limits<int>::max()) fail("a result is larger than MPI's limit of 2 GiB");
    const std::scoped_lock lock(mutex_);
    Transfer& transfer = outgoing_.emplace_back(Message{rank_, std::move(bytes)});
    MPI_Isend(transfer.message.bytes.data(), static_cast<int>(transfer.message.bytes.size()), MPI_BYTE,
              receiver, kTag, MPI_COMM_WORLD, &transfer.request);
    last_traffic_ = Clock::now();
  }

  Message receive() override {
    for (;;) {
      std::unique_lock lock(mutex_);
      if (std::optional<Message> message = poll()) return std::move(*message);
      const Clock::duration idle_time = Clock::now() - last_traffic_;
      lock.unlock();
      std::this_thread::sleep_for(std::clamp(idle_time / kIdleTimePerPause, kShortestPause, kLongestPause));
    }
  }

 private:
  std::optional<Message> poll() {
    while (!outgoing_.empty() && outgoing_.front().is_complete()) outgoing_.pop_front();
    while (begin_receiving()) last_traffic_ = Clock::now();
    const auto arrived = std::ranges::find_if(incoming_, &Transfer::is_complete);
    if (arrived == incoming_.end()) return std::nullopt;
    Message message = std::move(arrived->message);
    incoming_.erase(arrived);
    last_traffic_ = Clock::now();
    return message;
  }

  bool begin_receiving() {
    int has_message = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status{};
    MPI_Improbe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &has_message, &handle, &status);
    if (has_message == 0) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer = incoming_.emplace_back(Message{status.MPI_SOURCE, std::string(size, '\0')});
    MPI_Imrecv(transfer.message.bytes.data(), size, MPI_BYTE, &handle, &transfer.request);
    return true;
  }

  int rank_ = 0;
  int size_ = 1;
  std::mutex mutex_;  // It guards every MPI call.
  // These are lists, because MPI holds pointers into their items.
  std::list<Transfer> outgoing_;
  std::list<Transfer> incoming_;
  Clock::time_point last_traffic_ = Clock::now();
};

/// A launcher binds each process to a core, to a socket or to nothing. So we compare the affinity masks
/// instead of counting the processes on the node.
unsigned count_sharing_cores() {
  cpu_set_t own{};
  ::sched_getaffinity(0, sizeof own, &own);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int count = 0;
  MPI_Comm_size(node, &count);
  std::vector<cpu_set_t> all(count);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);
  return static_cast<unsigned>(
      std::ranges::count_if(all, [&](const cpu_set_t& other) { return CPU_EQUAL(&own, &other); }));
}

}  // namespace

MpiProcess start_mpi() {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  auto transport = std::make_unique<MpiTransport>();
  if (granted < MPI_THREAD_SERIALIZED)
    fail("--mpi needs an MPI library that allows threads, and this one does not");
  return {std::move(transport), count_sharing_cores()};
}

}  // namespace ascendtool::cli
