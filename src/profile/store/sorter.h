#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/io/file.h"

namespace ascendtool::profile {

/// A spill file has no name, so its space is freed however the process ends. Every failure is a FileError.
class SpillFile {
 public:
  explicit SpillFile(std::string folder);

  std::uint64_t size() const { return size_; }
  void append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> out) const;

 private:
  [[noreturn]] void fail_with(int error) const;

  std::string folder_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

struct SortOptions {
  std::string folder;
  std::size_t max_records = std::size_t{1} << 20;  ///< the most that one sorter holds in memory
};

/// Sorts records whose `<` first compares a small number, their `series()`. A profiler writes most series in
/// order, so grouping the records by series is nearly all the sorting that they need.
template <class Record>
void sort_by_series(std::vector<Record>& records) {
  std::vector<std::size_t> offsets;
  for (const Record& record : records) {
    if (record.series() >= offsets.size()) offsets.resize(record.series() + std::size_t{1});
    ++offsets[record.series()];
  }
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::size_t{0});
  std::vector<Record> grouped(records.size());
  for (const Record& record : records) grouped[offsets[record.series()]++] = record;
  auto first = grouped.begin();
  for (const std::size_t end : offsets) {
    const auto last = grouped.begin() + end;
    if (!std::is_sorted(first, last)) std::sort(first, last);
    first = last;
  }
  records = std::move(grouped);
}

/// Sorts any number of records by their `<` in bounded memory. Sorted runs are written to disk, and merged as
/// the records are taken. Call `add` for all records, then `finish`, and then `pop_front`.
template <class Record>
class Sorter {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  explicit Sorter(SortOptions options) : options_(std::move(options)) {}

  void add(const Record& record) {
    if (buffer_.size() == options_.max_records) spill();
    buffer_.push_back(record);
  }

  void finish() {
    sort_buffer();
    runs_.push_back({.loaded = std::move(buffer_)});
    for (Run& run : runs_) {
      if (!run.loaded.empty() || load(run)) heap_.push_back(&run);
    }
    std::ranges::make_heap(heap_, is_later);
  }

  bool empty() const { return heap_.empty(); }
  const Record& front() const { return heap_.front()->front(); }

  Record pop_front() {
    Run& run = *heap_.front();
    const Record record = run.loaded[run.at++];
    const bool has_more = run.at < run.loaded.size() || load(run);
    // Each run covers a period of time, so the same run usually stays in front.
    const auto is_behind = [&](std::size_t child) {
      return child < heap_.size() && is_later(&run, heap_[child]);
    };
    if (!has_more) heap_.erase(heap_.begin());
    if (!has_more || is_behind(1) || is_behind(2)) std::ranges::make_heap(heap_, is_later);
    return record;
  }

 private:
  static constexpr std::size_t kRecordsPerLoad = 8192;

  struct Run {
    std::uint64_t offset = 0;  ///< where the unread records start in the file
    std::uint64_t rest = 0;
    std::vector<Record> loaded;
    std::size_t at = 0;

    const Record& front() const { return loaded[at]; }
  };

  static bool is_later(const Run* a, const Run* b) { return b->front() < a->front(); }

  void sort_buffer() {
    if constexpr (requires(Record record) { record.series(); }) {
      sort_by_series(buffer_);
    } else if (!std::is_sorted(buffer_.begin(), buffer_.end())) {
      std::sort(buffer_.begin(), buffer_.end());
    }
  }

  void spill() {
    sort_buffer();
    if (!file_) file_.emplace(options_.folder);
    runs_.push_back({file_->size(), buffer_.size()});
    file_->append(std::as_bytes(std::span(buffer_)));
    buffer_.clear();
  }

  /// Returns false, and frees the run's memory, if the run has no more records.
  bool load(Run& run) {
    if (run.rest == 0) {
      run = {};
      return false;
    }
    run.loaded.resize(std::min<std::uint64_t>(run.rest, kRecordsPerLoad));
    file_->read(run.offset, std::as_writable_bytes(std::span(run.loaded)));
    run.offset += run.loaded.size() * sizeof(Record);
    run.rest -= run.loaded.size();
    run.at = 0;
    return true;
  }

  SortOptions options_;
  std::vector<Record> buffer_;
  std::optional<SpillFile> file_;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
};

}  // namespace ascendtool::profile
