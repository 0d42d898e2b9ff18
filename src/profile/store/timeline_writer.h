#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include <map>
#include "base/parallel/workers.h"
#include "profile/model/capture.h"
#include "profile/store/events.h"
#include "profile/store/flow_joiner.h"
#include "profile/store/lane_writer.h"
#include "profile/store/lanes.h"

namespace ascendtool::profile {

struct Counter {
  std::uint32_t process = 0;
  std::string name;
  /// It distinguishes counters with the same name, such as those of several accelerators.
  std::string unit_id;
  std::string member;
  std::int64_t samples = 0;
  double min = 0;
  double max = 0;
};

/// Takes any number of events of one capture in any order, and writes them to the capture's file as blocks.
/// Call `add` for all events, then `write_events`, and then `finish`. In between, analyses can read the
/// blocks back and add lanes of their own.
class TimelineWriter {
 public:
  TimelineWriter(RankWriter& file, const SortOptions& sorting)
      : file_(file), slices_(sorting), samples_(sorting), flow_points_(sorting), flows_(sorting) {}

  RankWriter& file() { return file_; }

  // Each of these returns an id, and assigns a new one to a key that it has not seen before.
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

  /// Also gives the lanes their roles.
  void write_events(Workers& workers);

  /// Returns the rows of all lanes that pass the test.
  std::vector<RowKey> rows_where(const std::function<bool(const Lane&)>& is_wanted) const;
  bool has_lane_with(Role role) const;
  std::optional<std::int64_t> device_of(std::int64_t lane) const {
    return processes_[lanes_[lane].process].device;
  }
  /// Returns the number of flows by the text of their category.
  const std::map<std::uint32_t, std::int64_t>& flow_counts() const { return flow_counts_; }

  /// Adds a lane after `write_events`, and returns the writer for its slices. A new process comes behind the
  /// device's other processes.
  LaneWriter& add_lane(std::string_view process_name, std::optional<std::int64_t> device, Lane lane);

  /// Returns std::nullopt if there are no slices and no samples.
  std::optional<TimelineSummary> finish();

 private:
  struct Extent {
    std::optional<std::int64_t> first_ns;
    std::int64_t last_ns = 0;

    void cover(std::int64_t from_ns, std::int64_t to_ns);
  };

  void write_slices();
  void write_lane(std::uint32_t lane);
  void write_samples();
  void list_lane(std::size_t id);
  void list_counters(TimelineSummary& summary);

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
  std::map<std::uint32_t, std::int64_t> flow_counts_;
  Extent extent_;
  std::map<std::uint32_t, LaneWriter> added_lanes_;
};

}  // namespace ascendtool::profile
