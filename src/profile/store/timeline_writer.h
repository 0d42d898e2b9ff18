#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel/workers.h"
#include "profile/model/capture.h"
#include "profile/store/events.h"
#include "profile/store/flow_joiner.h"
#include "profile/store/lane_writer.h"

namespace ascendtool::profile {

struct Process {
  std::string pid;
  std::string name;   ///< its pid until it is named
  std::string label;  ///< "CPU" or "NPU"
  std::optional<std::int64_t> order;
  std::optional<std::int64_t> device;
};

struct Lane {
  std::uint32_t process = 0;
  std::string tid;
  std::string name;
  std::optional<std::int64_t> order;
  LaneFacts facts;  ///< once the timeline is finished
};

struct Counter {
  std::uint32_t process = 0;
  std::string name;
  std::string unit_id;  ///< tells apart counters of one name, as of several accelerators
  std::string member;
  std::int64_t samples = 0;
  double min = 0;
  double max = 0;
};

/// Takes the events of one entry in any order and any number, and writes them to its file as blocks.
class TimelineWriter {
 public:
  TimelineWriter(RankWriter& file, const SortingRoom& room)
      : file_(file), slices_(room), samples_(room), flow_points_(room), flows_(room) {}

  RankWriter& file() { return file_; }

  // These number what they have not seen before.
  std::uint32_t process_id(std::string_view pid);
  std::uint32_t lane_id(std::uint32_t process, std::string_view tid);
  std::uint32_t counter_id(std::uint32_t process, std::string_view name, std::string_view unit_id,
                           std::string_view member);

  std::deque<Process>& processes() { return processes_; }
  std::deque<Lane>& lanes() { return lanes_; }

  void add(const Slice& slice) { slices_.add(slice); }
  void add(const FlowPoint& point) { flow_points_.add(point); }
  void add_sample(std::uint32_t counter, std::int64_t ts_ns, double value) {
    samples_.add({ts_ns, value, counter, sample_count_++});
  }

  /// None if there is no slice and no sample.
  std::optional<TimelineDigest> finish(Workers& workers);

 private:
  struct Extent {
    std::optional<std::int64_t> first_ns;
    std::int64_t last_ns = 0;

    void cover(std::int64_t from_ns, std::int64_t to_ns);
  };

  void write_slices();
  void write_lane(std::uint32_t lane);
  Extent write_samples();
  void list_lanes(TimelineDigest& digest, Extent& extent);
  void list_counters(TimelineDigest& digest);

  RankWriter& file_;
  StringPool process_keys_;
  StringPool lane_keys_;
  StringPool counter_keys_;
  std::deque<Process> processes_;
  std::deque<Lane> lanes_;
  std::deque<Counter> counters_;
  Sorter<Slice> slices_;
  Sorter<Sample> samples_;
  Sorter<FlowPoint> flow_points_;
  FlowJoiner flows_;
  std::uint32_t sample_count_ = 0;
};

}  // namespace ascendtool::profile
