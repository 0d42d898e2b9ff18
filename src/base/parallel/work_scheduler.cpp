#include "base/parallel/work_scheduler.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <numeric>

#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Opening an item's files takes about as long as reading this many bytes.
constexpr std::uint64_t kOpeningBytes = 128 << 10;
/// A smaller bundle would not be worth the wait for a message.
constexpr std::uint64_t kMinBundleBytes = 8 << 20;
/// This limits the size of a reply, and how long a failed job keeps running.
constexpr std::uint64_t kMaxBundleBytes = 256 << 20;
/// A thread may be this many times slower than the others without delaying them.
constexpr std::uint64_t kSlowThreadFactor = 4;

std::size_t thread_count(std::span<const Greeting> processes) {
  std::size_t count = 0;
  for (const Greeting& process : processes) count += process.threads;
  return count;
}

/// Gives every thread of every process a bundle, and the next one when it is done. The coordinator's own
/// threads fetch their bundles, and the message thread talks to the worker processes.
class WorkScheduler {
 public:
  WorkScheduler(const SharedItems& items, std::span<const Greeting> processes, Transport& transport)
      : items_(items),
        processes_(processes),
        transport_(transport),
        bundles_(make_bundles(items.bytes, thread_count(processes))),
        done_by_process_(processes.size()) {}

  void run(MessageThread& message_thread, Job& job) {
    const Clock::time_point start = Clock::now();
    const std::vector<std::size_t> own = assign_first_bundles();
    message_thread.run_together(
        [&] { job.workers.for_each(own.size(), [&](std::size_t thread) { work_from(own[thread]); }); },
        [this] { collect_replies(); });
    if (failure_) std::rethrow_exception(failure_);
    explain(Clock::now() - start, job);
  }

 private:
  std::optional<std::size_t> next_bundle() {
    const std::size_t bundle = next_++;
    return bundle < bundles_.size() ? std::optional(bundle) : std::nullopt;
  }

  /// The processes take turns, so that a few large items go to different processes. Returns the coordinator's
  /// own bundles.
  std::vector<std::size_t> assign_first_bundles() {
    std::vector<std::size_t> own;
    const unsigned max_threads = std::ranges::max(processes_, {}, &Greeting::threads).threads;
    for (unsigned thread = 0; thread < max_threads; ++thread) {
      for (std::size_t process = 0; process < processes_.size(); ++process) {
        if (thread >= processes_[process].threads) continue;
        if (process > 0) {
          send_next_bundle(static_cast<int>(process));
        } else if (const std::optional<std::size_t> bundle = next_bundle()) {
          own.push_back(*bundle);
        }
      }
    }
    return own;
  }

  void work_from(std::size_t first) {
    for (std::optional bundle = first; bundle; bundle = next_bundle()) {
      attempt(*bundle, [&] {
        for (const std::size_t item : bundles_[*bundle]) {
          items_.work_here(item);
          count_done(0);
        }
      });
    }
  }

  void send_next_bundle(int worker) {
    const std::optional<std::size_t> bundle = next_bundle();
    if (!bundle) return;
    attempt(*bundle, [&] {
      WorkRequest request{*bundle};
      for (const std::size_t item : bundles_[*bundle]) request.items.push_back(items_.describe(item));
      transport_.send(worker, encode_record(request));
      ++unanswered_;
    });
  }

  void collect_replies() {
    for (; unanswered_ > 0; --unanswered_) {
      const Transport::Message message = transport_.receive();
      const Clock::time_point start = Clock::now();
      send_next_bundle(message.sender);
      attempt(bundles_.size(), [&] { accept(decode_message<Reply>(message.bytes), message.sender); });
      message_time_ += Clock::now() - start;
    }
  }

  void accept(const Reply& reply, std::size_t worker) {
    attempt(reply.bundle, [&] {
      if (reply.failure) fail("{} ({})", *reply.failure, process_name(worker, processes_[worker]));
      for (std::size_t i = 0; i < reply.results.size(); ++i) {
        items_.accept(bundles_.at(reply.bundle).at(i), reply.results[i]);
        count_done(worker);
      }
    });
  }

  void count_done(std::size_t process) {
    ++done_by_process_[process];
    if (items_.progress) items_.progress(++done_, items_.bytes.size());
  }

  /// If several bundles fail, the failure of the earliest one is kept.
  void attempt(std::size_t bundle, const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      next_ = bundles_.size();
      const std::scoped_lock lock(mutex_);
      if (failure_ && failed_bundle_ < bundle) return;
      failure_ = std::current_exception();
      failed_bundle_ = bundle;
    }
  }

  void explain(Seconds elapsed, Job& job) const {
    job.explain(fmt::format("shared {} in {:.3f} s, of which rank 0 spent {:.3f} s on the others' messages",
                            count_of(items_.bytes.size(), "item"), elapsed.count(), message_time_.count()));
    for (std::size_t process = 0; process < processes_.size(); ++process) {
      job.explain(fmt::format("{} did {} with {}", process_name(process, processes_[process]),
                              count_of(done_by_process_[process], "item"),
                              count_of(processes_[process].threads, "thread")));
    }
  }

  const SharedItems& items_;
  std::span<const Greeting> processes_;
  Transport& transport_;
  const std::vector<Bundle> bundles_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::vector<std::atomic<std::size_t>> done_by_process_;
  // Only the message thread uses these two while it runs.
  std::size_t unanswered_ = 0;
  Seconds message_time_{};
  // The mutex guards the two members after it.
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::size_t failed_bundle_ = 0;
};

}  // namespace

std::vector<Bundle> make_bundles(std::span<const std::uint64_t> item_bytes, std::size_t threads) {
  const std::vector<std::size_t> order = stable_order(
      item_bytes.size(), [&](std::size_t a, std::size_t b) { return item_bytes[a] > item_bytes[b]; });
  std::uint64_t remaining =
      std::accumulate(item_bytes.begin(), item_bytes.end(), kOpeningBytes * order.size());
  const auto share = [&] { return remaining / (kSlowThreadFactor * threads); };
  const std::uint64_t least = std::min(kMinBundleBytes, share());

  std::vector<Bundle> bundles;
  std::uint64_t room = 0;
  for (const std::size_t item : order) {
    const std::uint64_t cost = item_bytes[item] + kOpeningBytes;
    if (cost > room) {
      bundles.emplace_back();
      room = std::clamp(share(), least, kMaxBundleBytes);
    }
    bundles.back().push_back(item);
    room -= std::min(room, cost);
    remaining -= cost;
  }
  return bundles;
}

void run_on_all_processes(const SharedItems& items, std::span<const Greeting> processes, Transport& transport,
                          MessageThread& message_thread, Job& job) {
  WorkScheduler(items, processes, transport).run(message_thread, job);
}

}  // namespace ascendtool
