#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <type_traits>
#include <vector>

namespace ascendtool {

/// This is told how many items of a long step are done. Any thread may call it, also at the same time as
/// another.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Returns how many cores this process may use, given its affinity (taskset, Slurm) and a container's CPU
/// quota.
unsigned usable_cores();

/// This holds the threads of one job, and runs its parallel map.
///
/// A task may call `map` or `for_each` again. Threads that have no outer item left then help with the inner
/// ones, so every core stays busy on a few large tensors as well as on many small ones.
class Workers {
 public:
  /// `jobs` counts the calling thread; 0 means `usable_cores()`.
  explicit Workers(unsigned jobs);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  unsigned jobs() const { return static_cast<unsigned>(threads_.size()) + 1; }

  /// Runs `task(0)` to `task(count - 1)`, and starts them in that order. If some throw, no more are started,
  /// and the exception of the lowest item is rethrown.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task,
                const Progress& progress = {});

  /// Returns the results in the order of the items, so that they never depend on the number of threads.
  template <class Task>
  auto map(std::size_t count, const Task& task, const Progress& progress = {}) {
    using Result = decltype(task(count));
    static_assert(!std::is_same_v<Result, bool>, "threads would write to shared words of a vector<bool>");
    std::vector<Result> results(count);
    for_each(count, [&](std::size_t item) { results[item] = task(item); }, progress);
    return results;
  }

  /// A task that waits for another thread calls this. It works on nested items until `is_ready()` is true.
  /// `is_ready` is called under a lock, and again after each `wake`.
  void help_until(const std::function<bool()>& is_ready);
  void wake();

 private:
  struct Batch;

  void serve();
  bool help(std::unique_lock<std::mutex>& lock, int min_depth);
  void drain(Batch& batch);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Batch*> batches_;  // oldest first
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

/// Works like `Workers::for_each`, but hands the items out in ranges, because each one takes very little
/// time.
template <class Task>
void for_each_small(Workers& workers, std::size_t count, const Task& task) {
  constexpr std::size_t kItemsPerRange = 2048;
  workers.for_each((count + kItemsPerRange - 1) / kItemsPerRange, [&](std::size_t range) {
    const std::size_t end = std::min(count, (range + 1) * kItemsPerRange);
    for (std::size_t item = range * kItemsPerRange; item < end; ++item) task(item);
  });
}

}  // namespace ascendtool
