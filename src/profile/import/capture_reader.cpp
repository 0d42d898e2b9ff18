#include "profile/import/capture_reader.h"

#include "base/io/folder.h"
#include "profile/analysis/overlap.h"
#include "profile/model/numbers.h"
#include "profile/read/attempt.h"
#include "profile/read/communication_json.h"
#include "profile/read/database/analysis_tables.h"
#include "profile/read/database/main_database.h"
#include "profile/read/metadata.h"
#include "profile/read/text_tables.h"
#include "profile/read/text_timeline.h"

namespace ascendtool::profile {
namespace {

std::optional<CommunicationDigest> digest_of(const std::vector<Call>& calls) {
  if (calls.empty()) return std::nullopt;
  CommunicationDigest digest{std::ssize(calls)};
  for (const Call& call : calls) {
    digest.elapsed_ns = add_clamped(digest.elapsed_ns, ns_of_ms(call.time(Call::kElapsedMs)));
    digest.transit_ns = add_clamped(digest.transit_ns, ns_of_ms(call.time(Call::kTransitMs)));
    digest.wait_ns = add_clamped(digest.wait_ns, ns_of_ms(call.time(Call::kWaitMs)));
    digest.bytes = add_clamped(digest.bytes, call.bytes());
  }
  return digest;
}

/// One try at an entry, from one source.
class EntryReader {
 public:
  /// `start` has what is known whatever the source.
  EntryReader(const EntryFiles& files, const EntryReading& reading, RankCapture start, Source source)
      : files_(files),
        reading_(reading),
        read_{std::move(start),
              {},
              std::make_unique<RankWriter>(reading.writes_file ? reading.room.folder : "")},
        timeline_(*read_.file, reading.room),
        tables_(*read_.file, source) {
    entry_.source = source;
  }

  /// Throws a FileError.
  void read_main_database(const std::string& path) {
    InputDatabase database(path, reading_.traces.advance);
    note_unread_changes(path);
    if (reading_.defers_bulk) {
      load_identity(database, entry_);
    } else {
      load_main_database(database, timeline_, files_.is_timeline_only ? nullptr : &tables_, entry_);
    }
  }

  void read_analysis() {
    if (files_.is_timeline_only) return;
    each(files_.analysis_database, [&](const std::string& path) {
      Analysis analysis = read_analysis_database(path);
      note_unread_changes(path);
      entry_.steps = std::move(analysis.steps);
      read_.calls = std::move(analysis.calls);
      entry_.links = std::move(analysis.links);
    });
  }

  void read_text() {
    if (!reading_.defers_bulk) read_bulk_of_text();
    if (files_.is_timeline_only) return;
    each(files_.steps, [&](const std::string& path) { entry_.steps = read_steps(path, entry_.warnings); });
    each(files_.calls, [&](const std::string& path) { read_.calls = read_calls(path); });
    each(files_.matrix, [&](const std::string& path) { entry_.links = read_matrix(path); });
  }

  ReadEntry finish() && {
    entry_.timeline = timeline_.finish(reading_.traces.workers);
    tables_.describe(entry_);
    if (entry_.steps.empty() && !files_.is_timeline_only) entry_.steps = derive_steps(timeline_);
    entry_.communication = digest_of(read_.calls);
    entry_.call_totals = totals_of(read_.calls, true);
    if (!entry_.rank && !entry_.rank_devices.empty()) entry_.rank = entry_.rank_devices.front().front();
    if (entry_.rank < 0) entry_.rank.reset();
    if (read_.file->is_empty()) read_.file.reset();
    return std::move(read_);
  }

 private:
  void each(const Paths& paths, const std::function<void(const std::string&)>& read) {
    for (const std::string& path : paths) attempt(path, entry_.warnings, [&] { read(path); });
  }

  /// Taking them in would mean writing to the input.
  void note_unread_changes(const std::string& database) {
    for (const std::string& log : {database + "-wal", database + "-journal"}) {
      if (size_of_file(log) == 0) continue;
      warn_once(
          entry_.warnings,
          {WarningCode::kUnterminated, database,
           fmt::format("was read without {}; if a program is still writing to it, import again afterwards",
                       file_name_of(log))});
    }
  }

  void read_bulk_of_text() {
    load_text_timeline(files_, reading_.traces, timeline_, entry_.warnings);
    if (files_.is_timeline_only) return;
    for (const auto& [table, paths] : files_.tables) read_table(table, paths);
    std::vector<Warning> of_iterations;
    load_iterations(files_.iterations, reading_.traces, tables_, of_iterations);
    add_warnings(Table::kStepTrace, std::move(of_iterations));
    note_incomplete_memory();
  }

  void read_table(Table table, const Paths& paths) {
    std::vector<Warning> warnings;
    for (const std::string& path : paths) {
      attempt(path, warnings, [&] {
        table == Table::kSuggestion ? load_suggestions(path, tables_)
                                    : load_csv(path, table, tables_, warnings);
      });
    }
    add_warnings(table, std::move(warnings));
  }

  void add_warnings(Table table, std::vector<Warning> warnings) {
    for (Warning& warning : warnings) {
      if (!schema_of(table).has(kFeedsSummary)) warning.code = WarningCode::kDamagedExtra;
      warn_once(entry_.warnings, std::move(warning));
    }
  }

  void note_incomplete_memory() {
    const bool has_records = files_.tables.contains(Table::kMemoryRecord);
    if (has_records == files_.tables.contains(Table::kAllocation)) return;
    entry_.warnings.push_back(
        {WarningCode::kMemoryIncomplete,
         files_.tables.at(has_records ? Table::kMemoryRecord : Table::kAllocation).front(),
         has_records ? "has no operator_memory.csv with it, so the allocations are missing"
                     : "has no memory_record.csv with it, so the curve and its peaks are missing"});
  }

  const EntryFiles& files_;
  const EntryReading& reading_;
  ReadEntry read_;
  RankCapture& entry_ = read_.entry;
  TimelineWriter timeline_;
  TableWriter tables_;
};

RankCapture identify(const EntryFiles& files) {
  RankCapture entry{.path = files.path, .kind = files.kind, .rank = files.named_rank};
  for (const std::string& path : files.metadata)
    attempt(path, entry.warnings, [&] { entry.metadata = read_metadata(path); });
  for (const std::string& path : files.device_info) {
    if (!attempt(path, entry.warnings, [&] { entry.rank = read_device_rank(path); }))
      entry.warnings.back().code = WarningCode::kDamagedExtra;
  }
  return entry;
}

}  // namespace

bool ReadEntry::has_data() const {
  if (entry.timeline || !entry.kernels.empty() || entry.memory || !entry.steps.empty() || !calls.empty() ||
      !entry.links.empty())
    return true;
  // The lesser tables alone are no stand-in for files that were lost.
  return file && std::ranges::none_of(entry.warnings, &Warning::is_loss);
}

ReadEntry read_entry(const EntryFiles& files, const EntryReading& reading) {
  RankCapture start = identify(files);
  if (!files.main_database.empty() && (reading.preferred == Source::kDatabase || !files.has_text())) {
    EntryReader reader(files, reading, start, Source::kDatabase);
    const std::string& path = files.main_database.front();
    if (attempt(path, start.warnings, [&] { reader.read_main_database(path); })) {
      reader.read_analysis();
      return std::move(reader).finish();
    }
  }
  const bool reads_text = files.has_text() || files.analysis_database.empty();
  EntryReader reader(files, reading, std::move(start), reads_text ? Source::kText : Source::kDatabase);
  reads_text ? reader.read_text() : reader.read_analysis();
  return std::move(reader).finish();
}

std::vector<Call> read_calls_again(const RankCapture& entry) {
  if (!entry.communication) return {};
  const EntryFiles files =
      entry.kind == EntryKind::kMsprof ? msprof_files(entry.path) : framework_files(entry.path);
  const Paths& paths = entry.source == Source::kText ? files.calls : files.analysis_database;
  if (paths.empty()) throw FileError(entry.path, "has lost its communication file during the import");
  return entry.source == Source::kText ? read_calls(paths.front())
                                       : read_analysis_database(paths.front()).calls;
}

}  // namespace ascendtool::profile
