#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/analysis/device_tasks.h"
#include "profile/model/communication.h"

namespace ascendtool::profile {

/// Before version 2.2, PyTorch did not record the group of a call.
inline constexpr std::string_view kUnnamedGroup = "default";

/// A GPU trace shows a communication call only as a kernel. This gives each such kernel what the calls of an
/// NPU have: a name that is the same on all ranks, a record, and a slice on the lane of its group.
class NcclCalls {
 public:
  NcclCalls(TimelineWriter& timeline, std::vector<Call>& calls) : timeline_(timeline), calls_(calls) {}

  /// Tasks must come in the order of their starts.
  const Call& add(const DeviceTask& task, const SliceArguments& arguments);

 private:
  LaneWriter& lane_of(std::optional<std::int64_t> device, const std::string& group);

  TimelineWriter& timeline_;
  std::vector<Call>& calls_;
  std::map<std::pair<std::optional<std::int64_t>, std::string>, LaneWriter*> lanes_;
  std::map<std::pair<LaneWriter*, std::string>, std::int64_t> counts_;  // by lane, kind and step
};

}  // namespace ascendtool::profile
