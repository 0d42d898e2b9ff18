#include "profile/import/capture_reader.h"

#include "profile/analysis/overlap.h"
#include "profile/model/numbers.h"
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

/// Reads a capture from one source, either text or databases.
class CaptureReader {
 public:
  /// `start` holds what is known of the capture whichever source is read.
  CaptureReader(const CaptureFiles& files, const CaptureReadOptions& options, RankCapture start,
                Source source)
      : files_(files),
        options_(options),
        result_{std::move(start),
                {},
                std::make_unique<RankWriter>(options.writes_file ? options.sorting.folder : "")},
        timeline_(*result_.file, options.sorting),
        tables_(*result_.file, source) {
    capture_.source = source;
  }

  /// Throws a FileError if the database is unreadable.
  void read_main_database(const std::string& path) {
    InputDatabase database(path, options_.traces.advance);
    if (options_.defers_parsing) {
      load_identity(database, capture_);
    } else {
      load_main_database(database, timeline_, files_.is_timeline_only ? nullptr : &tables_, kernel_order(),
                         capture_);
    }
    database.warn(capture_.warnings);
  }

  void read_analysis() {
    if (files_.is_timeline_only) return;
    try_each(files_.analysis_database, [&](const std::string& path) {
      Analysis analysis = read_analysis_database(path);
      for (Warning& warning : analysis.warnings) warn_once(capture_.warnings, std::move(warning));
      capture_.steps = std::move(analysis.steps);
      result_.calls = std::move(analysis.calls);
      capture_.links = std::move(analysis.links);
    });
  }

  void read_text() {
    if (!options_.defers_parsing) read_text_timeline_and_tables();
    if (files_.is_timeline_only) return;
    try_each(files_.steps,
             [&](const std::string& path) { capture_.steps = read_steps(path, capture_.warnings); });
    try_each(files_.calls, [&](const std::string& path) { result_.calls = read_calls(path); });
    try_each(files_.matrix, [&](const std::string& path) { capture_.links = read_matrix(path); });
  }

  CaptureReadResult finish() && {
    capture_.timeline = timeline_.finish(options_.traces.workers);
    tables_.describe(capture_);
    if (capture_.steps.empty() && !files_.is_timeline_only) capture_.steps = derive_steps(timeline_);
    // Several steps show an early end by themselves, and the order would cost memory for each of their
    // kernels.
    if (kernel_order() != nullptr && !has_several_steps(capture_.steps))
      capture_.kernel_order = std::make_shared<KernelOrder>(std::move(kernel_order_).finish());
    capture_.communication = summary_of(result_.calls);
    capture_.call_totals = totals_of(result_.calls, true);
    if (!capture_.rank && !capture_.rank_devices.empty())
      capture_.rank = capture_.rank_devices.front().front();
    if (capture_.rank < 0) capture_.rank.reset();
    if (result_.file->is_empty()) result_.file.reset();
    return std::move(result_);
  }

 private:
  KernelOrderBuilder* kernel_order() { return options_.writes_file ? nullptr : &kernel_order_; }

  void try_each(const Paths& paths, const std::function<void(const std::string&)>& read) {
    for (const std::string& path : paths) try_read(path, capture_.warnings, [&] { read(path); });
  }

  void read_text_timeline_and_tables() {
    load_text_timeline(files_, options_.traces, timeline_, capture_.warnings);
    if (files_.is_timeline_only) return;
    for (const auto& [table, paths] : files_.tables) read_table(table, paths);
    std::vector<Warning> iteration_warnings;
    load_iterations(files_.iterations, options_.traces, tables_, iteration_warnings);
    add_warnings(Table::kStepTrace, std::move(iteration_warnings));
    note_incomplete_memory();
  }

  void read_table(Table table, const Paths& paths) {
    std::vector<Warning> warnings;
    for (const std::string& path : paths) {
      try_read(path, warnings, [&] {
        table == Table::kSuggestion ? load_suggestions(path, tables_)
                                    : load_csv(path, table, tables_, kernel_order(), warnings);
      });
    }
    add_warnings(table, std::move(warnings));
  }

  void add_warnings(Table table, std::vector<Warning> warnings) {
    for (Warning& warning : warnings) {
      if (!schema_of(table).has(kFeedsSummary)) warning.code = WarningCode::kDamagedExtra;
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
  CaptureReadResult result_;
  RankCapture& capture_ = result_.capture;
  TimelineWriter timeline_;
  TableWriter tables_;
  KernelOrderBuilder kernel_order_;
};

RankCapture identify(const CaptureFiles& files) {
  RankCapture capture{.path = files.path, .kind = files.kind, .rank = files.named_rank};
  for (const std::string& path : files.metadata)
    try_read(path, capture.warnings, [&] { capture.metadata = read_metadata(path); });
  for (const std::string& path : files.device_info) {
    if (!try_read(path, capture.warnings, [&] { capture.rank = read_device_rank(path); }))
      capture.warnings.back().code = WarningCode::kDamagedExtra;
  }
  return capture;
}

}  // namespace

bool CaptureReadResult::has_data() const {
  if (capture.timeline || !capture.kernels.empty() || capture.memory || !capture.steps.empty() ||
      !calls.empty() || !capture.links.empty())
    return true;
  // If files were lost, the tables that do not feed the summary are not enough to count as data.
  return file && std::ranges::none_of(capture.warnings, &Warning::is_loss);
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
  const CaptureFiles files =
      capture.kind == CaptureKind::kMsprof ? msprof_files(capture.path) : framework_files(capture.path);
  const Paths& paths = capture.source == Source::kText ? files.calls : files.analysis_database;
  if (paths.empty()) throw FileError(capture.path, "has lost its communication file during the import");
  return capture.source == Source::kText ? read_calls(paths.front())
                                         : read_analysis_database(paths.front()).calls;
}

}  // namespace ascendtool::profile
