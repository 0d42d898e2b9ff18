#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "profile/store/spill_file.h"

namespace ascendtool::profile {

struct SortingRoom {
  std::string folder;
  std::size_t most_records = std::size_t{1} << 20;  ///< that one sorter holds in memory
};

/// For records whose `<` first compares a small number, their `series()`. A profiler writes most series in
/// order, so parting them is nearly all the sorting that they need.
template <class Record>
void sort_by_series(std::vector<Record>& records) {
  std::vector<std::size_t> places;
  for (const Record& record : records) {
    if (record.series() >= places.size()) places.resize(record.series() + std::size_t{1});
    ++places[record.series()];
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  std::vector<Record> parted(records.size());
  for (const Record& record : records) parted[places[record.series()]++] = record;
  auto first = parted.begin();
  for (const std::size_t end : places) {
    const auto last = parted.begin() + end;
    if (!std::is_sorted(first, last)) std::sort(first, last);
    first = last;
  }
  records = std::move(parted);
}

/// Sorts any number of records by their `<`, in bounded memory: sorted runs go to disk, and are merged as
/// they are taken. First `add` them all, then `finish`, then take them.
template <class Record>
class Sorter {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  explicit Sorter(SortingRoom room) : room_(std::move(room)) {}

  void add(const Record& record) {
    if (buffer_.size() == room_.most_records) spill();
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
    const bool goes_on = run.at < run.loaded.size() || load(run);
    // Runs are stretches of time, so the same one mostly stays in front.
    const auto is_behind = [&](std::size_t child) {
      return child < heap_.size() && is_later(&run, heap_[child]);
    };
    if (!goes_on) heap_.erase(heap_.begin());
    if (!goes_on || is_behind(1) || is_behind(2)) std::ranges::make_heap(heap_, is_later);
    return record;
  }

 private:
  static constexpr std::size_t kRecordsPerLoad = 8192;

  struct Run {
    std::uint64_t offset = 0;  ///< of the rest, in the file
    std::uint64_t rest = 0;
    std::vector<Record> loaded;
    std::size_t at = 0;

    const Record& front() const { return loaded[at]; }
  };

  static bool is_later(const Run* a, const Run* b) { return b->front() < a->front(); }

  void sort_buffer() {
    if constexpr (requires(Record record) { record.series(); }) {
      sort_by_series(buffer_);
    } else {
      std::sort(buffer_.begin(), buffer_.end());
    }
  }

  void spill() {
    sort_buffer();
    if (!file_) file_.emplace(room_.folder);
    runs_.push_back({file_->size(), buffer_.size()});
    file_->append(std::as_bytes(std::span(buffer_)));
    buffer_.clear();
  }

  /// Returns false, and frees its memory, if the run is at its end.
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

  SortingRoom room_;
  std::vector<Record> buffer_;
  std::optional<SpillFile> file_;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
};

}  // namespace ascendtool::profile
