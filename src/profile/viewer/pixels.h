#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "profile/model/numbers.h"
#include "profile/store/rank_reader.h"

// Data is reduced to what the pixels can show, so the size of an answer depends only on the number of pixels.

namespace ascendtool::profile::viewer {

/// Maps a time range to pixels.
struct Window {
  Range time_ns;
  std::int64_t pixel_ns = 1;

  Window(Range time, std::int64_t width)
      : time_ns(time), pixel_ns(std::max<std::int64_t>((time.last - time.first + width - 1) / width, 1)) {}

  /// Pixel boundaries are at fixed times, so panning does not change which slices are merged.
  std::int64_t pixel_of(std::int64_t ns) const { return ns / pixel_ns - (ns % pixel_ns < 0 ? 1 : 0); }
  /// Returns the time at which the next pixel starts.
  std::int64_t pixel_end_ns(std::int64_t ns) const { return add_clamped(pixel_of(ns) * pixel_ns, pixel_ns); }
};

/// Merges the slices of one row that share a pixel.
class SliceMerger {
 public:
  explicit SliceMerger(const Window& window) : window_(window) {}

  /// Slices must be added in the order of their start times.
  void add(const SliceItem& item) {
    if (!items_.empty() && item.dur_ns < window_.pixel_ns && item.start_ns < open_until_ns_) {
      SliceItem& run = items_.back();
      if (item.dur_ns > longest_ns_) run.name = item.name;
      longest_ns_ = std::max(longest_ns_, item.dur_ns);
      run.dur_ns = std::max(run.dur_ns, item.last_ns() - run.start_ns);
      run.count += item.count;
      return;
    }
    items_.push_back(item);
    longest_ns_ = item.dur_ns;
    open_until_ns_ = item.dur_ns < window_.pixel_ns ? window_.pixel_end_ns(item.start_ns) : item.start_ns;
  }

  std::vector<SliceItem> take() { return std::move(items_); }

 private:
  Window window_;
  std::vector<SliceItem> items_;
  // These describe the last item.
  std::int64_t longest_ns_ = 0;
  std::int64_t open_until_ns_ = 0;
};

/// Summarises the samples of a curve within one pixel.
struct PixelColumn {
  std::int64_t ts_ns = 0;  ///< the time of the first sample
  double least = 0;
  double greatest = 0;
  double last = 0;
};

/// Merges the samples of a curve that share a pixel.
class SampleMerger {
 public:
  explicit SampleMerger(const Window& window) : window_(window) {}

  /// Samples must be added in time order.
  void add(std::int64_t ts_ns, double value) {
    if (columns_.empty() || ts_ns >= open_until_ns_) {
      columns_.push_back({ts_ns, value, value, value});
      open_until_ns_ = window_.pixel_end_ns(ts_ns);
    }
    PixelColumn& column = columns_.back();
    column = {column.ts_ns, std::min(column.least, value), std::max(column.greatest, value), value};
  }

  std::vector<PixelColumn> take() { return std::move(columns_); }

 private:
  Window window_;
  std::vector<PixelColumn> columns_;
  std::int64_t open_until_ns_ = 0;
};

/// Collects the pixels that some time ranges touch. The ranges may be added in any order.
class PixelCoverage {
 public:
  explicit PixelCoverage(const Window& window)
      : window_(window), reach_((window.time_ns.last - window.time_ns.first) / window.pixel_ns + 1) {}

  /// The range must touch the window.
  void add(std::int64_t first_ns, std::int64_t last_ns) {
    first_ns = std::max(first_ns, window_.time_ns.first);
    Range& known = reach_[(first_ns - window_.time_ns.first) / window_.pixel_ns].time_ns;
    known = {std::min(known.first, first_ns), std::max(known.last, std::min(last_ns, window_.time_ns.last))};
  }

  /// Returns sorted ranges that are at least one pixel apart.
  std::vector<Range> spans() const {
    std::vector<Range> spans;
    for (const auto& [time_ns] : reach_) {
      if (time_ns.first > time_ns.last) continue;
      if (spans.empty() || time_ns.first - spans.back().last >= window_.pixel_ns) spans.push_back(time_ns);
      spans.back().last = std::max(spans.back().last, time_ns.last);
    }
    return spans;
  }

 private:
  /// Covers all the ranges that start in one pixel.
  struct Reach {
    Range time_ns{Range().last, Range().first};
  };

  Window window_;
  std::vector<Reach> reach_;
};

}  // namespace ascendtool::profile::viewer
