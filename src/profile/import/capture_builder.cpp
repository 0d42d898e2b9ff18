#include "profile/import/capture_builder.h"

#include "profile/analysis/derived_steps.h"
#include "profile/model/numbers.h"
#include "profile/read/task_rows.h"
#include "profile/read/trace_memory.h"

namespace ascendtool::profile {
namespace {

std::optional<CommunicationSummary> summary_of(const std::vector<Call>& calls) {
  if (calls.empty()) return std::nullopt;
  CommunicationSummary summary{std::ssize(calls)};
  for (const Call& call : calls) {
    summary.elapsed_ns = add_clamped(summary.elapsed_ns, ns_of_ms(call.time(Call::kElapsedMs)));
    summary.transit_ns = add_clamped(summary.transit_ns, ns_of_ms(call.time(Call::kTransitMs)));
    summary.wait_ns = add_clamped(summary.wait_ns, ns_of_ms(call.time(Call::kWaitMs)));
    summary.bytes = add_clamped(summary.bytes, call.bytes());
  }
  return summary;
}

}  // namespace

bool CaptureReadResult::has_data() const {
  if (capture.timeline || !capture.kernels.empty() || capture.memory || !capture.steps.empty() ||
      !calls.empty() || !capture.links.empty())
    return true;
  // If files were lost, the tables that do not feed the summary are not enough to count as data.
  return file && std::ranges::none_of(capture.warnings, &Warning::is_loss);
}

CaptureBuilder::CaptureBuilder(RankCapture start, const Options& options)
    : options_(options),
      result_{std::move(start),
              {},
              std::make_unique<RankWriter>(options.writes_file ? options.sorting.folder : "")},
      timeline_(*result_.file, options.sorting),
      tables_(*result_.file),
      kernels_(*result_.file, options.sorting, !options.is_timeline_only) {}

void CaptureBuilder::end_events(Workers& workers, Kernels kernels, std::vector<StepMark> marks) {
  timeline_.write_events(workers);
  // A trace that lacks its header, or was stored as a plain file, shows only now that it is of a GPU.
  if (capture().kind == CaptureKind::kFile &&
      std::ranges::count(timeline_.processes(), kGpuLabel, &Process::label) > 0)
    capture().kind = CaptureKind::kKineto;
  if (options_.is_timeline_only) return;
  const std::vector<StepMark> slices = find_step_marks(timeline_);
  has_step_slices_ = !slices.empty();
  marks.insert(marks.end(), slices.begin(), slices.end());
  marks_ = StepMarks(std::move(marks));
  const std::size_t known_calls = result_.calls.size();
  TaskRows rows(timeline_, kernels_, result_.calls);
  has_launches_ = for_each_task(timeline_, marks_, options_.sorting, [&](const DeviceTask& task) {
    if (task.event == DeviceEvent::kCopy) return rows.add_copy(task);
    if (kernels == Kernels::kFromTable) return kernels_.tasks().add(task);
    capture().has_kernels_from_timeline = true;
    rows.add_kernel_or_call(task);
  });
  if (kernels == Kernels::kFromTable) return;
  load_memory_events(timeline_, tables_);
  // Ranks that all send to each other in a group without a name would be taken for a pipeline.
  if (result_.calls.size() > known_calls && capture().metadata.groups.empty())
    capture().metadata.groups.push_back({std::string(kUnnamedGroup), std::string(kUnnamedGroup)});
}

/// Gives the timeline an Overlap Analysis, unless the profiler has made one.
DeviceSteps CaptureBuilder::finish_overlap() {
  const bool is_database = capture().source == Source::kDatabase;
  const bool adds_lanes =
      (is_database || capture().has_kernels_from_timeline) && !timeline_.has_lane_with(Role::kOverlap);
  std::map<std::optional<std::int64_t>, std::array<LaneWriter*, kOverlapLanes.size()>> lanes;
  std::array<std::int64_t, kOverlapLanes.size()> names{};
  std::ranges::transform(kOverlapLanes, names.begin(),
                         [&](std::string_view name) { return result_.file->add_text(name); });
  return kernels_.overlap().finish([&](std::optional<std::int64_t> device, std::size_t index, Interval time) {
    if (!adds_lanes) return;
    LaneWriter*& lane = lanes[device][index];
    if (lane == nullptr)
      lane = &timeline_.add_lane(kOverlapProcess, device,
                                 {.tid = std::to_string(index),
                                  .name = std::string(kOverlapLanes[index]),
                                  .order = index,
                                  .role = Role::kOverlap,
                                  .is_added = !is_database});
    lane->add({time.start_ns, time.end_ns - time.start_ns, names[index]});
  });
}

CaptureReadResult CaptureBuilder::finish() && {
  RankCapture& capture = result_.capture;
  StepEvidence evidence{capture.source, finish_overlap(),        marks_,
                        result_.calls,  capture.metadata.groups, has_launches_};
  capture.timeline = timeline_.finish();
  measure_steps(capture.steps, evidence);
  if (capture.steps.empty() && !options_.is_timeline_only) {
    // The text form of a capture has no other marks than the slices, and both forms must agree.
    if (!has_step_slices_) evidence.marks = {};
    capture.steps = derive_steps(timeline_, evidence);
    capture.has_steps_from_timeline = !capture.steps.empty();
  }
  kernels_.describe(capture);
  tables_.describe(capture);
  capture.communication = summary_of(result_.calls);
  capture.call_totals = totals_of(result_.calls, true);
  if (result_.file->is_empty()) result_.file.reset();
  return std::move(result_);
}

}  // namespace ascendtool::profile
