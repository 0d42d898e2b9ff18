#include "base/parallel/workers.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <fstream>
#include <system_error>
#include <utility>

namespace ascendtool {
namespace {

/// This counts the calls of for_each that enclose the running task.
thread_local int task_depth = 0;

}  // namespace

unsigned usable_cores() {
  unsigned cores = std::thread::hardware_concurrency();
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    cores = static_cast<unsigned>(CPU_COUNT(&allowed));
  unsigned quota = 0;
  unsigned period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return std::max(cores, 1U);
}

struct Workers::Batch {
  const std::function<void(std::size_t)>& task;
  const Progress& progress;
  const std::size_t count;
  const int depth;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  // The mutex guards the remaining members.
  int joined_threads = 0;
  std::exception_ptr failure = nullptr;
  std::size_t failed_item = 0;
};

Workers::Workers(unsigned jobs) {
  const unsigned wanted = jobs == 0 ? usable_cores() : jobs;
  try {
    while (threads_.size() + 1 < wanted) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    return;  // The system limits threads, so the job runs on those that have started.
  }
}

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& task,
                       const Progress& progress) {
  Batch batch{.task = task, .progress = progress, .count = count, .depth = task_depth + 1};
  if (count <= 1 || threads_.empty()) {
    drain(batch);
  } else {
    std::unique_lock lock(mutex_);
    batches_.push_back(&batch);
    lock.unlock();
    changed_.notify_all();
    drain(batch);
    lock.lock();
    std::erase(batches_, &batch);
    // This thread helps only with deeper batches, because an outer item could keep its caller waiting for a
    // long time.
    while (batch.joined_threads > 0) {
      if (!help(lock, batch.depth + 1)) changed_.wait(lock);
    }
  }
  if (batch.failure) std::rethrow_exception(batch.failure);
}

void Workers::help_until(const std::function<bool()>& is_ready) {
  std::unique_lock lock(mutex_);
  while (!is_ready()) {
    if (!help(lock, task_depth + 1)) changed_.wait(lock);
  }
}

void Workers::wake() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
}

void Workers::serve() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (!help(lock, 0)) changed_.wait(lock);
  }
}

bool Workers::help(std::unique_lock<std::mutex>& lock, int min_depth) {
  const auto found = std::ranges::find_if(
      batches_, [&](const Batch* batch) { return batch->depth >= min_depth && batch->next < batch->count; });
  if (found == batches_.end()) return false;
  Batch& batch = **found;
  ++batch.joined_threads;
  lock.unlock();
  drain(batch);
  lock.lock();
  if (--batch.joined_threads == 0) changed_.notify_all();
  return true;
}

void Workers::drain(Batch& batch) {
  const int outer_depth = std::exchange(task_depth, batch.depth);
  for (std::size_t item = batch.next++; item < batch.count; item = batch.next++) {
    try {
      batch.task(item);
      if (batch.progress) batch.progress(++batch.done, batch.count);
    } catch (...) {
      batch.next = batch.count;
      const std::scoped_lock lock(mutex_);
      if (!batch.failure || item < batch.failed_item) {
        batch.failure = std::current_exception();
        batch.failed_item = item;
      }
    }
  }
  task_depth = outer_depth;
}

}  // namespace ascendtool
