#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/read/trace_chunk.h"
#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

/// Adds the chunks of one or more traces to a timeline, and converts each chunk's ids to the timeline's.
class TraceLoader {
 public:
  explicit TraceLoader(TimelineWriter& timeline) : timeline_(timeline) {}

  /// Chunks must come in file order. With `only_pid`, only the labels and counters of that process are added.
  void add(const TraceChunk& chunk, const std::optional<std::string>& only_pid = std::nullopt);

  bool has_samples_of(const std::string& pid) const { return sampled_pids_.contains(pid); }

 private:
  void add_label(const TraceChunk::Label& label, std::uint32_t lane);
  void add_begin_or_end(const Slice& slice, bool opens);
  void add_samples(const TraceChunk& chunk, const std::optional<std::string>& only_pid);

  TimelineWriter& timeline_;
  std::set<std::string> sampled_pids_;
  std::unordered_map<std::uint32_t, std::vector<Slice>> open_slices_;  // by lane
};

/// Returns the pid of the process with this name, if the chunk names that process.
std::optional<std::string> pid_named(const TraceChunk& chunk, std::string_view name);

}  // namespace ascendtool::profile
