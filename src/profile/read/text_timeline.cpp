#include "profile/read/text_timeline.h"

#include <set>

#include "base/text/text.h"
#include "profile/read/trace_loader.h"
#include "profile/read/try_read.h"

namespace ascendtool::profile {
namespace {

using ChunkVisitor = std::function<void(const TraceChunk&)>;

constexpr std::string_view kFrequencyProcess = "AI Core Freq";

/// Returns the header of the last trace.
TraceHeader read_all(const Paths& paths, const TraceReading& reading, std::vector<Warning>& warnings,
                     const ChunkVisitor& take) {
  TraceOutcome outcome;
  for (const std::string& path : paths) {
    try_read(path, warnings, [&] {
      outcome = read_trace(path, reading, take);
      for (Warning& warning : outcome.warnings) warn_once(warnings, std::move(warning));
    });
  }
  return outcome.header;
}

/// Reads the traces in advance, without reporting progress or warnings.
void scan_silently(const Paths& paths, const TraceReading& reading, const ChunkVisitor& visit) {
  std::vector<Warning> ignored;
  read_all(paths, {.workers = reading.workers, .chunk_bytes = reading.chunk_bytes, .folder = reading.folder},
           ignored, visit);
}

/// This tracks the user's marks. The main trace may have all of them, some or none, and only the missing ones
/// are added.
class Marks {
 public:
  void expect(const TraceChunk& chunk) {
    for (const Slice& slice : chunk.slices) missing_.insert(key_of(chunk, slice));
  }

  void remove_present(const TraceChunk& chunk) {
    if (missing_.empty()) return;
    for (const Slice& slice : chunk.slices)
      is_any_in_trace_ = missing_.erase(key_of(chunk, slice)) > 0 || is_any_in_trace_;
  }

  void add_missing(TraceChunk chunk, TraceLoader& loader) const {
    if (is_any_in_trace_) {
      std::erase_if(chunk.slices,
                    [&](const Slice& slice) { return !missing_.contains(key_of(chunk, slice)); });
      if (missing_.empty()) return;
      chunk.brackets.clear();
      chunk.flow_points.clear();
      chunk.samples.clear();
    }
    loader.add(chunk);
  }

 private:
  using Key = std::tuple<std::int64_t, std::int64_t, std::string>;

  static Key key_of(const TraceChunk& chunk, const Slice& slice) {
    return {slice.start_ns, slice.dur_ns, std::string(chunk.texts[slice.name])};
  }

  std::set<Key> missing_;
  bool is_any_in_trace_ = false;
};

void add_frequency(const Paths& paths, const TraceReading& reading, TraceLoader& loader,
                   std::vector<Warning>& warnings) {
  std::optional<std::string> pid;
  scan_silently(paths, reading, [&](const TraceChunk& chunk) {
    if (!pid) pid = pid_named(chunk, kFrequencyProcess);
  });
  if (!pid) return;
  // A truncated trace may have the samples, and lack only the name of their process.
  const bool has_samples = loader.has_samples_of(*pid);
  read_all(paths, reading, warnings, [&](TraceChunk chunk) {
    if (has_samples) chunk.samples.clear();
    loader.add(chunk, pid);
  });
}

}  // namespace

void load_text_timeline(const CaptureFiles& files, const TraceReading& reading, TimelineWriter& timeline,
                        RankCapture& capture) {
  std::vector<Warning>& warnings = capture.warnings;
  Marks marks;
  scan_silently(files.marks, reading, [&](const TraceChunk& chunk) { marks.expect(chunk); });
  TraceLoader loader(timeline);
  bool has_frequency = false;
  TraceHeader header = read_all(files.trace, reading, warnings, [&](const TraceChunk& chunk) {
    loader.add(chunk);
    marks.remove_present(chunk);
    has_frequency = has_frequency || pid_named(chunk, kFrequencyProcess);
  });
  if (!capture.rank) capture.rank = header.rank;
  if (!header.host.empty()) capture.host = {header.host, header.host};
  if (!header.device_name.empty()) capture.chip = Chip{header.device_name};
  if (!header.groups.empty()) capture.metadata.groups = std::move(header.groups);
  // A run without marks leaves an empty list.
  std::vector<Warning> mark_warnings;
  read_all(files.marks, reading, mark_warnings,
           [&](const TraceChunk& chunk) { marks.add_missing(chunk, loader); });
  for (Warning& warning : mark_warnings) {
    if (warning.code == WarningCode::kUnreadable) warning.code = WarningCode::kDamagedExtra;
    warn_once(warnings, std::move(warning));
  }
  if (!has_frequency && !files.trace.empty()) add_frequency(files.frequency_trace, reading, loader, warnings);
}

void load_iterations(const Paths& paths, const TraceReading& reading, TableWriter& tables,
                     std::vector<Warning>& warnings) {
  constexpr std::string_view kPrefix = "Iteration ";
  const TableSchema& schema = schema_of(Table::kStepTrace);
  std::vector<sql::Value> cells(schema.columns.size());
  read_all(paths, reading, warnings, [&](const TraceChunk& chunk) {
    for (const Slice& slice : chunk.slices) {
      const std::string_view name = chunk.texts[slice.name];
      const auto number =
          name.starts_with(kPrefix) ? parse_integer(name.substr(kPrefix.size())) : std::nullopt;
      if (!number) continue;
      cells[schema.index("iteration")] = *number;
      cells[schema.index("end_ns")] = slice.start_ns + slice.dur_ns;
      cells[schema.index("dur_ns")] = slice.dur_ns;
      tables.add(Table::kStepTrace, cells);
    }
  });
}

}  // namespace ascendtool::profile
