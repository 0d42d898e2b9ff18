#include "base/parallel/work_scheduler.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>

#include "base/parallel/bundles.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::size_t thread_count(std::span<const Greeting> processes) {
  std::size_t count = 0;
  for (const Greeting& process : processes) count += process.threads;
  return count;
}

/// Gives every thread of every process a bundle, and the next one when it is done. The leader's own threads
/// fetch theirs; one more thread talks to the helpers.
class WorkScheduler {
 public:
  WorkScheduler(const SharedItems& items, std::span<const Greeting> processes, Transport& transport)
      : items_(items),
        processes_(processes),
        transport_(transport),
        bundles_(make_bundles(items.bytes, thread_count(processes))),
        done_by_process_(processes.size()) {}

  void run(MessageThread& correspondent, Job& job) {
    const Clock::time_point start = Clock::now();
    const std::vector<std::size_t> own = deal_first_round();
    correspondent.beside(
        [&] { job.workers.for_each(own.size(), [&](std::size_t thread) { work_from(own[thread]); }); },
        [this] { follow_helpers(); });
    if (failure_) std::rethrow_exception(failure_);
    explain(Clock::now() - start, job);
  }

 private:
  std::optional<std::size_t> next_bundle() {
    const std::size_t bundle = next_++;
    return bundle < bundles_.size() ? std::optional(bundle) : std::nullopt;
  }

  /// In turns, so that a few large items go to as many processes. Returns the leader's.
  std::vector<std::size_t> deal_first_round() {
    std::vector<std::size_t> own;
    const unsigned most_threads = std::ranges::max(processes_, {}, &Greeting::threads).threads;
    for (unsigned thread = 0; thread < most_threads; ++thread) {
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

  void send_next_bundle(int helper) {
    const std::optional<std::size_t> bundle = next_bundle();
    if (!bundle) return;
    attempt(*bundle, [&] {
      Order order{*bundle};
      for (const std::size_t item : bundles_[*bundle]) order.items.push_back(items_.describe(item));
      transport_.send(helper, encode_record(order));
      ++unanswered_;
    });
  }

  void follow_helpers() {
    for (; unanswered_ > 0; --unanswered_) {
      const Transport::Message message = transport_.receive();
      const Clock::time_point start = Clock::now();
      send_next_bundle(message.sender);
      attempt(bundles_.size(), [&] { accept(decode_message<Reply>(message.bytes), message.sender); });
      corresponding_ += Clock::now() - start;
    }
  }

  void accept(const Reply& reply, std::size_t helper) {
    attempt(reply.bundle, [&] {
      if (reply.failure) fail("{} ({})", *reply.failure, process_name(helper, processes_[helper]));
      for (std::size_t i = 0; i < reply.results.size(); ++i) {
        items_.accept(bundles_.at(reply.bundle).at(i), reply.results[i]);
        count_done(helper);
      }
    });
  }

  void count_done(std::size_t process) {
    ++done_by_process_[process];
    if (items_.progress) items_.progress(++done_, items_.bytes.size());
  }

  /// Of several failures, that of the earliest bundle counts.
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
                            count_of(items_.bytes.size(), "item"), elapsed.count(), corresponding_.count()));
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
  // The correspondent's alone, once it runs:
  std::size_t unanswered_ = 0;
  Seconds corresponding_{};
  // Under the mutex:
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::size_t failed_bundle_ = 0;
};

}  // namespace

void deal(const SharedItems& items, std::span<const Greeting> processes, Transport& transport,
          MessageThread& correspondent, Job& job) {
  WorkScheduler(items, processes, transport).run(correspondent, job);
}

}  // namespace ascendtool
