#include "profile/store/capture_record.h"

namespace ascendtool::profile {
namespace {

// These three types list the fields that a store of version 1 has.

struct StepOfVersion1 {
  Step step;
};
auto fields(MaybeConst<StepOfVersion1> auto& x) {
  return std::tie(x.step.name, x.step.device, x.step.times_us);
}

struct TimelineOfVersion1 {
  TimelineSummary summary;
};
auto fields(MaybeConst<TimelineOfVersion1> auto& timeline) {
  auto& x = timeline.summary;
  return std::tie(x.first_ns, x.last_ns, x.lanes, x.slices, x.slice_ns, x.slices_by_process,
                  x.flows_by_category, x.loose_flow_ends, x.counters, x.counter_samples);
}

struct CaptureOfVersion1 {
  RankCapture capture;
  std::optional<TimelineOfVersion1> timeline;
  std::vector<StepOfVersion1> steps;
};
auto fields(MaybeConst<CaptureOfVersion1> auto& old) {
  auto& x = old.capture;
  return std::tie(x.path, x.kind, x.source, x.rank, x.host, x.devices, x.rank_devices, old.timeline,
                  x.kernels, x.memory, old.steps, x.communication, x.call_totals, x.links, x.metadata,
                  x.warnings);
}

}  // namespace

RankCapture decode_capture(std::string_view data, std::int64_t version) {
  // A record of version 2 may end before its last two fields. Each zero stands for an empty one.
  if (version > 1) return decode_record<RankCapture, StoredBytes>(decompress(data).append(2, '\0'));
  auto [capture, timeline, steps] = decode_record<CaptureOfVersion1, StoredBytes>(decompress(data));
  if (timeline) capture.timeline = std::move(timeline->summary);
  for (StepOfVersion1& old : steps) capture.steps.push_back(std::move(old.step));
  if (capture.host) capture.host_uid = capture.host->uid;
  return std::move(capture);
}

}  // namespace ascendtool::profile
