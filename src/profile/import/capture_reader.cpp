#include "profile/import/capture_reader.h"

#include "profile/read/communication_json.h"
#include "profile/read/database/analysis_tables.h"
#include "profile/read/database/main_database.h"
#include "profile/read/metadata.h"
#include "profile/read/step_tables.h"
#include "profile/read/text_tables.h"
#include "profile/read/text_timeline.h"
#include "profile/read/try_read.h"

namespace ascendtool::profile {
namespace {

/// Reads a capture from one source, either text or databases.
class CaptureReader {
 public:
  /// `start` holds what is known of the capture whichever source is read.
  CaptureReader(const CaptureFiles& files, const CaptureReadOptions& options, RankCapture start,
                Source source)
      : files_(files),
        options_(options),
        builder_(std::move(start), {options.sorting, options.writes_file, files.is_timeline_only}) {
    capture_.source = source;
  }

  /// Throws a FileError if the database is unreadable.
  void read_main_database(const std::string& path) {
    InputDatabase database(path, options_.traces.advance);
    if (!options_.defers_parsing) read_database_timeline_and_tables(database);
    load_identity(database, capture_);
    database.warn(capture_.warnings);
  }

  void read_analysis() {
    if (files_.is_timeline_only) return;
    try_each(files_.analysis_database, [&](const std::string& path) {
      Analysis analysis = read_analysis_database(path);
      for (Warning& warning : analysis.warnings) warn_once(capture_.warnings, std::move(warning));
      capture_.steps = std::move(analysis.steps);
      builder_.calls() = std::move(analysis.calls);
      capture_.links = std::move(analysis.links);
    });
  }

  void read_text() {
    if (!options_.defers_parsing) read_text_timeline_and_tables();
    if (files_.is_timeline_only) return;
    try_each(files_.steps,
             [&](const std::string& path) { capture_.steps = read_steps(path, capture_.warnings); });
    try_each(files_.calls, [&](const std::string& path) { builder_.calls() = read_calls(path); });
    try_each(files_.matrix, [&](const std::string& path) { capture_.links = read_matrix(path); });
  }

  CaptureReadResult finish() && {
    if (capture_.host) capture_.host_uid = capture_.host->uid;
    if (!capture_.rank && !capture_.rank_devices.empty())
      capture_.rank = capture_.rank_devices.front().front();
    if (capture_.rank < 0) capture_.rank.reset();
    return std::move(builder_).finish();
  }

 private:
  using Kernels = CaptureBuilder::Kernels;

  void read_database_timeline_and_tables(InputDatabase& database) {
    KernelRows kernels(database);
    load_database_timeline(database, builder_.timeline(), kernels, capture_);
    builder_.end_events(options_.traces.workers, Kernels::kFromTable, read_step_marks(database));
    if (!files_.is_timeline_only) {
      if (options_.writes_file) kernels.read_metrics();
      if (!options_.reads_only_times) load_memory(database, builder_.tables());
    }
    kernels.write(builder_.kernels());
  }

  void try_each(const Paths& paths, const std::function<void(const std::string&)>& read) {
    for (const std::string& path : paths) try_read(path, capture_.warnings, [&] { read(path); });
  }

  void read_text_timeline_and_tables() {
    load_text_timeline(files_, options_.traces, builder_.timeline(), capture_);
    builder_.end_events(options_.traces.workers, files_.tables.contains(Table::kKernel)
                                                     ? Kernels::kFromTable
                                                     : Kernels::kFromTimeline);
    if (files_.is_timeline_only) return;
    for (const auto& [table, paths] : files_.tables) {
      const bool has_times = table == Table::kKernel || table == Table::kOpStatistic;
      if (has_times || !options_.reads_only_times) read_table(table, paths);
    }
    if (options_.reads_only_times) return;
    std::vector<Warning> iteration_warnings;
    load_iterations(files_.iterations, options_.traces, builder_.tables(), iteration_warnings);
    add_warnings(Table::kStepTrace, std::move(iteration_warnings));
    note_incomplete_memory();
  }

  void read_table(Table table, const Paths& paths) {
    std::vector<Warning> warnings;
    for (const std::string& path : paths) {
      try_read(path, warnings, [&] {
        table == Table::kSuggestion ? load_suggestions(path, builder_.tables())
                                    : load_csv(path, table, builder_.tables(), builder_.kernels(), warnings);
      });
    }
    add_warnings(table, std::move(warnings));
  }

  void add_warnings(Table table, std::vector<Warning> warnings) {
    const bool stands_for_kernels = table == Table::kOpStatistic && !files_.tables.contains(Table::kKernel);
    for (Warning& warning : warnings) {
      if (!schema_of(table).has(kFeedsSummary) && !stands_for_kernels)
        warning.code = WarningCode::kDamagedExtra;
      warn_once(capture_.warnings, std::move(warning));
    }
  }

  void note_incomplete_memory() {
    const bool has_records = files_.tables.contains(Table::kMemoryRecord);
    if (has_records == files_.tables.contains(Table::kAllocation)) return;
    capture_.warnings.push_back(
        {WarningCode::kMemoryIncomplete,
         files_.tables.at(has_records ? Table::kMemoryRecord : Table::kAllocation).front(),
         has_records ? "has no operator_memory.csv with it, so the allocations are missing"
                     : "has no memory_record.csv with it, so the curve and its peaks are missing"});
  }

  const CaptureFiles& files_;
  const CaptureReadOptions& options_;
  CaptureBuilder builder_;
  RankCapture& capture_ = builder_.capture();
};

RankCapture identify(const CaptureFiles& files) {
  RankCapture capture{.path = files.path, .kind = files.kind, .rank = files.named_rank};
  for (const std::string& path : files.metadata)
    try_read(path, capture.warnings, [&] { capture.metadata = read_metadata(path); });
  if (files.kind == CaptureKind::kPytorch || files.kind == CaptureKind::kMindspore)
    capture.chip = read_chip_of_framework(files.path);
  for (const std::string& path : files.device_info) {
    const auto read = [&] {
      DeviceInfo info = read_device_info(path);
      capture.rank = info.rank;
      capture.chip = std::move(info.chip);
      capture.host_uid = std::move(info.host_uid);
    };
    if (!try_read(path, capture.warnings, read)) capture.warnings.back().code = WarningCode::kDamagedExtra;
  }
  return capture;
}

}  // namespace

bool can_defer(const CaptureFiles& files) {
  if (!files.has_timeline() || files.kind == CaptureKind::kKineto) return false;
  return files.device_info.empty() || identify(files).rank >= 0;
}

CaptureReadResult read_capture(const CaptureFiles& files, const CaptureReadOptions& options) {
  RankCapture start = identify(files);
  if (!files.main_database.empty() && (options.preferred == Source::kDatabase || !files.has_text())) {
    CaptureReader reader(files, options, start, Source::kDatabase);
    const std::string& path = files.main_database.front();
    if (try_read(path, start.warnings, [&] { reader.read_main_database(path); })) {
      reader.read_analysis();
      return std::move(reader).finish();
    }
  }
  const bool reads_text = files.has_text() || files.analysis_database.empty();
  CaptureReader reader(files, options, std::move(start), reads_text ? Source::kText : Source::kDatabase);
  reads_text ? reader.read_text() : reader.read_analysis();
  return std::move(reader).finish();
}

std::vector<Call> read_calls_again(const RankCapture& capture) {
  if (!capture.communication) return {};
  const std::optional<CaptureFiles> trace =
      is_folder(capture.path) ? std::nullopt : single_file(capture.path, true);
  if (trace) {
    Workers workers(1);
    return read_capture(*trace, {.sorting = {temporary_folder()}, .traces = {workers}, .writes_file = false})
        .calls;
  }
  const CaptureFiles files =
      capture.kind == CaptureKind::kMsprof ? msprof_files(capture.path) : framework_files(capture.path);
  const Paths& paths = capture.source == Source::kText ? files.calls : files.analysis_database;
  if (paths.empty()) throw FileError(capture.path, "has lost its communication file during the import");
  return capture.source == Source::kText ? read_calls(paths.front())
                                         : read_analysis_database(paths.front()).calls;
}

}  // namespace ascendtool::profile
