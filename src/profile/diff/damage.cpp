#include "profile/diff/damage.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/read/discovery.h"

namespace ascendtool::profile {
namespace {

enum class FileRole : std::uint8_t { kSteps, kKernelTable, kMainDatabase, kTrace, kOther };

/// A store keeps only the path of a damaged file, so its role follows from its name.
FileRole role_of(const Warning& warning, const CaptureOverview& capture) {
  const std::string name = lower_case(file_name_of(warning.path));
  if (name == "step_trace_time.csv" || name == "analysis.db") return FileRole::kSteps;
  if (name.starts_with("kernel_details") || name.starts_with("op_summary") ||
      name.starts_with("op_statistic"))
    return FileRole::kKernelTable;
  if (name.ends_with(".db") && name != "communication_analyzer.db") return FileRole::kMainDatabase;
  const bool is_trace =
      capture.kind == CaptureKind::kFile || capture.kind == CaptureKind::kKineto ||
      name.starts_with("trace_view.json") ||
      (capture.kind == CaptureKind::kMsprof && name.starts_with("msprof") && !name.starts_with("msprof_tx"));
  return is_trace && (name.ends_with(".json") || name.ends_with(".json.gz")) ? FileRole::kTrace
                                                                             : FileRole::kOther;
}

/// A file that only lacks its end may have been cut there.
bool may_have_lost_times(const Warning& warning) {
  return warning.is_loss() || warning.code == WarningCode::kBadCells ||
         warning.code == WarningCode::kUnterminated || warning.code == WarningCode::kBadEvents;
}

/// If the main database is unreadable, the capture is read from its text files instead.
bool is_source_of_kernels(FileRole role, const CaptureOverview& capture) {
  return role == (capture.has_kernels_from_timeline ? FileRole::kTrace : FileRole::kKernelTable) ||
         (role == FileRole::kMainDatabase && capture.source == Source::kDatabase);
}

bool touches(FileRole role, const CaptureOverview& capture, Measure measure) {
  // Without its step table, a capture would be judged by another measure.
  if (role == FileRole::kSteps) return true;
  if (has_named_steps(capture))
    return capture.has_steps_from_timeline &&
           (role == FileRole::kTrace || is_source_of_kernels(role, capture));
  if (measure == Measure::kSteps) return false;
  if (role == FileRole::kTrace)
    return measure == Measure::kCapture || !has_kernels(capture) || capture.has_kernels_from_timeline;
  if (role == FileRole::kKernelTable) return measure == Measure::kKernels;
  return is_source_of_kernels(role, capture);
}

/// An empty cell of this column is no damage to the import, since old profilers do not fill it.
bool lacks_some_preparing_times(const CaptureOverview& capture) {
  const auto has_time = [](const Step& step) { return step.times_us[Step::kPreparing].has_value(); };
  return std::ranges::any_of(capture.steps, has_time) && !std::ranges::all_of(capture.steps, has_time);
}

bool is_file_of(const CaptureOverview& capture, std::string_view path) {
  return !capture.path.empty() && path.starts_with(capture.path) &&
         (path.size() == capture.path.size() || capture.path.ends_with('/') ||
          path[capture.path.size()] == '/');
}

/// A cause is a clause, so it leaves out the question that some messages end with.
std::string cause_of(const Warning& warning) {
  const std::string text = warning.text();
  return text.ends_with('?') ? text.substr(0, text.rfind("; ")) : text;
}

void add_once(GapKind kind, const std::string& cause, std::vector<Gap>& gaps) {
  if (std::ranges::count(gaps, cause, &Gap::cause) == 0) gaps.push_back({kind, cause});
}

}  // namespace

bool has_damaged_kernels(const CaptureOverview& capture) {
  return std::ranges::any_of(capture.warnings, [&](const Warning& warning) {
    return may_have_lost_times(warning) && is_source_of_kernels(role_of(warning, capture), capture);
  });
}

void add_damage_of_captures(std::span<const RankRuns> ranks, Measure measure, std::vector<Gap>& gaps) {
  for (const RankRuns& runs : ranks) {
    for (const CaptureOverview& capture : runs) {
      for (const Warning& warning : capture.warnings) {
        if (may_have_lost_times(warning) && touches(role_of(warning, capture), capture, measure))
          add_once(GapKind::kUnreadable, cause_of(warning), gaps);
      }
      if (measure == Measure::kKernels) continue;
      const std::string name = capture.path.empty() ? name_ranks({&capture}) : capture.path;
      if (lacks_some_preparing_times(capture))
        add_once(GapKind::kUnreadable, name + ": some steps lack their preparing time", gaps);
      // The first release stored such steps without a warning.
      if (std::ranges::any_of(capture.steps, &Step::is_negative))
        add_once(GapKind::kUnreadable, name + ": a step has a negative time", gaps);
    }
  }
}

void add_damage_beside_captures(const Overview& overview, std::span<const Warning> warnings,
                                std::vector<Gap>& gaps) {
  const bool uses_cluster_output =
      std::ranges::any_of(overview.captures, &CaptureOverview::has_imported_steps);
  for (const Warning& warning : warnings) {
    const bool is_empty_folder = warning.code == WarningCode::kNoData;
    if (!is_empty_folder && !may_have_lost_times(warning)) continue;
    const std::string_view name = file_name_of(warning.path);
    if (name == kClusterCalls || name == kClusterMatrix || name == kClusterGroups) continue;
    if ((name == kClusterSteps || name == kClusterDatabase) && !uses_cluster_output) continue;
    if (std::ranges::any_of(overview.captures, [&](const CaptureOverview& capture) {
          return is_file_of(capture, warning.path);
        }))
      continue;
    add_once(is_empty_folder ? GapKind::kMissing : GapKind::kUnreadable, cause_of(warning), gaps);
  }
}

}  // namespace ascendtool::profile
