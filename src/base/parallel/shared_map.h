#pragma once

#include <algorithm>
#include <vector>

#include "base/parallel/file_stamps.h"
#include "base/parallel/job.h"
#include "base/parallel/peers.h"

// The parallel map for items that any process can work on. In a job without peers it is that of its Workers.
//
// An Item says all that its `work` needs beyond the command line, and `input_files(item)` which files it
// reads. Items and results travel as base/record.h describes. A helper passes the same `work` to
// `serve_shared`.

namespace ascendtool {

template <class Item>
struct StampedItem {
  Item item;
  std::vector<FileStamp> stamps;

  friend auto fields(MaybeConst<StampedItem> auto& x) { return std::tie(x.item, x.stamps); }
};

/// Calls `take(position, work(items[position]))` for each item, from any thread of this process.
template <class Item, class Work, class Take>
void for_each_shared(Job& job, const std::vector<Item>& items, const Work& work, const Take& take,
                     const Progress& progress = {}) {
  using Result = decltype(work(items.front()));
  const auto work_here = [&](std::size_t i) { take(i, work(items[i])); };
  if (job.peers == nullptr) return job.workers.for_each(items.size(), work_here, progress);
  const auto stamps =
      job.workers.map(items.size(), [&](std::size_t i) { return stamps_of(input_files(items[i])); });
  std::vector<std::uint64_t> bytes(items.size());
  std::ranges::transform(stamps, bytes.begin(), total_bytes);
  job.peers->share(
      {.bytes = std::move(bytes),
       .work_here = work_here,
       .describe = [&](std::size_t i) { return encode_record(StampedItem<Item>{items[i], stamps[i]}); },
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
  const auto answer = [&](std::string_view description) {
    const auto [item, stamps] = decode_message<StampedItem<Item>>(description);
    require_stamps(input_files(item), stamps);
    return encode_record(work(item));
  };
  job.peers->serve(answer, job.workers);
}

/// For the leader, once it has nothing more to share.
inline void dismiss_helpers(Job& job) {
  if (job.peers != nullptr) job.peers->dismiss();
}

}  // namespace ascendtool
