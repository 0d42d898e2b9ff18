#pragma once

#include <memory>
#include <vector>

#include "profile/analysis/kernel_writer.h"
#include "profile/store/table_writer.h"

namespace ascendtool::profile {

struct CaptureReadResult {
  RankCapture capture;
  std::vector<Call> calls;
  std::unique_ptr<RankWriter> file;  ///< not yet published; null if it would be empty

  /// If this returns false, the capture's warnings say why.
  bool has_data() const;
};

/// Runs the analyses that every capture goes through, whatever it is read from. Add all events to the
/// timeline, call `end_events`, add the rows of the tables and the steps, and then call `finish`. Every
/// failure is a FileError.
class CaptureBuilder {
 public:
  struct Options {
    SortOptions sorting;
    bool writes_file = true;  ///< If this is set, the rank file goes into the folder for sorting.
    bool is_timeline_only = false;
  };

  enum class Kernels : std::uint8_t { kFromTable, kFromTimeline };

  CaptureBuilder(RankCapture start, const Options& options);

  RankCapture& capture() { return result_.capture; }
  std::vector<Call>& calls() { return result_.calls; }
  TimelineWriter& timeline() { return timeline_; }
  TableWriter& tables() { return tables_; }
  KernelWriter& kernels() { return kernels_; }
  const StepMarks& marks() const { return marks_; }

  /// Joins the device's tasks to the host. `marks` adds to those that the timeline has.
  void end_events(Workers& workers, Kernels kernels, std::vector<StepMark> marks = {});
  CaptureReadResult finish() &&;

 private:
  DeviceSteps finish_overlap();

  Options options_;
  CaptureReadResult result_;
  TimelineWriter timeline_;
  TableWriter tables_;
  KernelWriter kernels_;
  StepMarks marks_;
  bool has_step_slices_ = false;
  bool has_launches_ = false;
};

}  // namespace ascendtool::profile
