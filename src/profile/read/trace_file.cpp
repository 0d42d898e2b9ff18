// To know where an event starts, one must read everything before it. So each chunk starts at a guess, which
// is right if the previous chunk stops exactly there. Otherwise the chunk is parsed again from where the
// previous one stopped.

#include "profile/read/trace_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/formats/json_cursor.h"
#include "base/io/gzip.h"
#include "base/io/mapped_range.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

using End = TraceChunk::End;

constexpr std::size_t kChunksPerWorker = 16;
/// One thread takes all chunks, so more chunks than this would only wait for it.
constexpr std::size_t kMaxChunksAtOnce = 128;

/// Only the names are checked, because a check of all bytes would slow the import down.
bool has_only_utf8_names(const TraceChunk& chunk) {
  return is_utf8(chunk.texts.all_text()) && is_utf8(chunk.lanes.all_text()) &&
         is_utf8(chunk.counters.all_text()) &&
         std::ranges::all_of(chunk.labels, is_utf8, &TraceChunk::Label::value);
}

class TraceParser {
 public:
  using Round = std::vector<std::optional<TraceChunk>>;

  TraceParser(std::string_view text, std::size_t start, std::int64_t base_ns, const TraceReading& reading,
              const std::function<void(const TraceChunk&)>& take)
      : text_(text),
        base_ns_(base_ns),
        reading_(reading),
        take_(take),
        is_bare_list_(!contains(text.substr(0, start), "{")),
        next_event_(start) {}

  /// While the chunks of one round are taken, those of the next round are parsed.
  void parse(const FileBytes& bytes) {
    const std::size_t chunks = text_.size() / reading_.chunk_bytes + 1;
    const std::size_t per_round = std::min(kChunksPerWorker * reading_.workers.jobs(), kMaxChunksAtOnce);
    Round earlier;
    for (std::size_t first = 0; end_ == End::kAtLimit; first += earlier.size()) {
      Round round(std::min(per_round, chunks - first));
      reading_.workers.for_each(1 + round.size(), [&](std::size_t task) {
        if (task > 0) {
          round[task - 1] = parse_from_guess(first + task - 1);
        } else if (!earlier.empty()) {
          take_round(earlier, first - earlier.size());
          const std::size_t from = start_of(first - earlier.size());
          const std::size_t size = std::min(start_of(first), text_.size()) - from;
          bytes.release(from, size);
          reading_.advance(size);
        }
      });
      earlier = std::move(round);
    }
  }

  /// Returns what follows the list of events.
  std::string_view tail() const { return end_ == End::kClosed ? text_.substr(next_event_ + 1) : ""; }

  /// A compressed file shows that it was cut, even where the cut lies between two events.
  void note_cut() {
    if (end_ == End::kUnterminated) end_ = End::kBroken;
  }

  std::vector<Warning> warnings(const std::string& path) const {
    const std::string loss = cause_of_loss();
    if (events_ == 0)
      return {{WarningCode::kUnreadable, path, end_ == End::kOversized ? loss : "has no readable event"}};
    std::vector<Warning> found;
    if (!loss.empty()) {
      found.push_back({WarningCode::kTruncated, path,
                       fmt::format("{}; kept the {} before it", loss, count_of(events_, "event"))});
    }
    if (end_ == End::kUnterminated)
      found.push_back(
          {WarningCode::kUnterminated, path, "lacks its closing bracket; all its events were kept"});
    if (bad_events_ > 0)
      found.push_back({WarningCode::kBadEvents, path,
                       fmt::format("skipped {} with broken JSON, or without a kind or a usable time",
                                   count_of(bad_events_, "event"))});
    // A profiler may shorten a name inside a character, and that must not cost the whole trace.
    if (!has_utf8_names_) {
      found.push_back(
          {WarningCode::kDamagedExtra, path,
           fmt::format("has names that are not UTF-8 text, and will look wrong; {}", kSaveAsUtf8)});
    }
    return found;
  }

 private:
  /// Returns an empty string if the whole trace was read.
  std::string cause_of_loss() const {
    if (end_ == End::kBroken)
      return fmt::format("breaks off at byte {}, as if it were cut or still being written", next_event_);
    if (end_ == End::kOversized) {
      return fmt::format("has an event above the limit of {} MiB at byte {}", TraceChunk::kLargestEventMib,
                         next_event_);
    }
    if (end_ == End::kClosed && is_bare_list_ && JsonCursor(text_, next_event_ + 1).has_more())
      return fmt::format("goes on behind its list of events, which ends at byte {}", next_event_);
    return "";
  }

  std::size_t start_of(std::size_t chunk) const { return chunk * reading_.chunk_bytes; }

  std::optional<TraceChunk> parse_from_guess(std::size_t chunk) const {
    const std::optional<std::size_t> start =
        chunk == 0 ? next_event_ : guess_event_start(text_, start_of(chunk), start_of(chunk + 1));
    if (!start) return std::nullopt;
    return parse_trace_chunk(text_, *start, start_of(chunk + 1), base_ns_);
  }

  void take_round(Round& round, std::size_t first) {
    for (std::size_t i = 0; i < round.size() && end_ == End::kAtLimit; ++i) {
      const std::size_t limit = start_of(first + i + 1);
      if (next_event_ >= limit) continue;
      if (!round[i] || round[i]->start != next_event_)
        round[i] = parse_trace_chunk(text_, next_event_, limit, base_ns_);
      const TraceChunk& chunk = *round[i];
      take_(chunk);
      next_event_ = chunk.stop;
      end_ = chunk.end;
      events_ += chunk.events;
      bad_events_ += chunk.bad_events;
      has_utf8_names_ = has_utf8_names_ && has_only_utf8_names(chunk);
    }
  }

  std::string_view text_;
  std::int64_t base_ns_;
  const TraceReading& reading_;
  const std::function<void(const TraceChunk&)>& take_;
  bool is_bare_list_;
  std::size_t next_event_;
  End end_ = End::kAtLimit;
  std::size_t events_ = 0;
  std::size_t bad_events_ = 0;
  bool has_utf8_names_ = true;
};

}  // namespace

TraceOutcome read_trace(const std::string& path, const TraceReading& reading,
                        const std::function<void(const TraceChunk&)>& take) {
  UnpackedFile input{File::open(path)};
  if (is_gzip(*input.file)) input = unpack_gzip(*input.file, reading.folder);
  const FileBytes bytes(input.file, 0, input.file->size());
  const std::string_view text = text_in_file(bytes.view(), path);
  TraceHeader header;
  const std::optional<std::size_t> start = read_trace_head(text, header);
  if (!start)
    throw FileError(path, input.is_cut   ? "is cut short; was it copied whole?"
                          : text.empty() ? "is empty"
                                         : "is no trace: it has no list of events");
  TraceParser parser(text, *start, header.base_ns, reading, take);
  parser.parse(bytes);
  if (input.is_cut) parser.note_cut();
  read_trace_tail(parser.tail(), header);
  bytes.check();
  return {std::move(header), parser.warnings(path)};
}

}  // namespace ascendtool::profile
