#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/parallel/job.h"
#include "base/parallel/peers.h"

// This is the parallel map for items that any process can work on. In a job of one process, it is the map of
// the job's Workers.
//
// An Item holds everything that `work` needs beyond the command line, and `input_files(item)` lists the files
// that it reads. Items and results are encoded as base/record.h describes. A worker process passes the same
// `work` to `serve_shared`.

namespace ascendtool {

/// A node that has its own copy of an input, or none, would silently give wrong results. So each item is sent
/// with the sizes and times that the coordinator saw. Both are zero for a missing file.
struct FileStamp {
  std::uint64_t bytes = 0;
  /// The time is in whole seconds, because the clients of one file system may differ in finer units.
  std::int64_t modified_s = 0;

  bool operator==(const FileStamp&) const = default;
};

ASCENDTOOL_ALL_FIELDS(FileStamp, bytes, modified_s)

std::vector<FileStamp> stamps_of(std::span<const std::string> paths);
std::uint64_t total_bytes(std::span<const FileStamp> stamps);

/// Throws a FileError for the first file that differs from what the coordinator saw.
void require_stamps(std::span<const std::string> paths, std::span<const FileStamp> expected);
[[noreturn]] void fail_not_shared(const std::string& path);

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

/// Returns the results in the order of the items, so that they never depend on the number of processes.
template <class Item, class Work>
auto map_shared(Job& job, const std::vector<Item>& items, const Work& work, const Progress& progress = {}) {
  using Result = decltype(work(items.front()));
  std::vector<Result> results(items.size());
  for_each_shared(
      job, items, work, [&](std::size_t i, Result result) { results[i] = std::move(result); }, progress);
  return results;
}

/// A worker process calls this. It works on the coordinator's items until it is told to stop.
template <class Item, class Work>
void serve_shared(Job& job, const Work& work) {
  const auto answer = [&](std::string_view description) {
    const auto [item, stamps] = decode_message<StampedItem<Item>>(description);
    require_stamps(input_files(item), stamps);
    return encode_record(work(item));
  };
  job.peers->serve(answer, job.workers);
}

/// The coordinator calls this when it has nothing more to share.
inline void stop_worker_processes(Job& job) {
  if (job.peers != nullptr) job.peers->dismiss();
}

}  // namespace ascendtool
