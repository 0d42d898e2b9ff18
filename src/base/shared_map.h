#pragma once

#include <vector>

#include "base/job.h"
#include "base/peers/peers.h"

// The parallel map for items that any process can work on. In a job without peers it is that of its Workers.
//
// An Item says all that its `work` needs beyond the command line, and `input_bytes(item)` how large it is.
// Items and results travel as base/record.h describes. A helper passes the same `work` to `serve_shared`.

namespace ascendtool {

/// Calls `take(position, work(items[position]))` for each item, from any thread of this process.
template <class Item, class Work, class Take>
void for_each_shared(Job& job, const std::vector<Item>& items, const Work& work, const Take& take,
                     const Progress& progress = {}) {
  using Result = decltype(work(items.front()));
  const auto work_here = [&](std::size_t i) { take(i, work(items[i])); };
  if (job.peers == nullptr) return job.workers.for_each(items.size(), work_here, progress);
  job.peers->share(
      {.bytes = job.workers.map(items.size(), [&](std::size_t i) { return input_bytes(items[i]); }),
       .work_here = work_here,
       .describe = [&](std::size_t i) { return encode_record(items[i]); },
       .accept = [&](std::size_t i, std::string_view result) { take(i, decode_message<Result>(result)); },
       .progress = progress},
      job);
}

/// The results in item order, so that they never depend on the number of processes.
template <class Item, class Work>
auto map_shared(Job& job, const std::vector<Item>& items, const Work& work, const Progress& progress = {}) {
  using Result = decltype(work(items.front()));
  std::vector<Result> results(items.size());
  for_each_shared(
      job, items, work, [&](std::size_t i, Result result) { results[i] = std::move(result); }, progress);
  return results;
}

/// For a helper: works on the leader's items until it is dismissed.
template <class Item, class Work>
void serve_shared(Job& job, const Work& work) {
  job.peers->serve([&](std::string_view item) { return encode_record(work(decode_message<Item>(item))); },
                   job.workers);
}

/// For the leader, once it has nothing more to share.
inline void dismiss_helpers(Job& job) {
  if (job.peers != nullptr) job.peers->dismiss();
}

}  // namespace ascendtool
