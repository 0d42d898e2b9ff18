#include "profile/read/trace_chunk.h"

#include <algorithm>
#include <charconv>
#include <functional>

#include "base/formats/json_cursor.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/store/bytes.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kTimedPhases = "XiIBECsft";

/// Holds the members of an event as they are written. An absent member is empty.
struct Event {
  std::string_view phase, name, category, pid, tid, id, ts, dur, arguments;

  void read(JsonCursor& cursor) {
    cursor.for_each_member([&](std::string_view key) {
      const std::string_view value = cursor.raw();
      if (std::string_view* const member = member_for(key)) *member = value;
    });
  }

  std::string_view* member_for(std::string_view key) {
    if (key.size() == 2) return key == "ts" ? &ts : key == "ph" ? &phase : key == "id" ? &id : nullptr;
    if (key.size() == 4) return key == "name" ? &name : key == "args" ? &arguments : nullptr;
    if (key == "pid") return &pid;
    if (key == "tid") return &tid;
    return key == "dur" ? &dur : key == "cat" ? &category : nullptr;
  }
};

std::string_view plain(std::string_view raw) { return JsonCursor::unquoted(raw); }

std::optional<std::int64_t> time_ns(std::string_view raw) {
  const std::optional<std::int64_t> ns = scaled_decimal(plain(raw), 3);
  return ns || !raw.starts_with('"') ? ns : scaled_decimal(trim(plain(raw)), 3);
}

/// Ids are compared as text. Nearly all are numbers, which are used directly; the others are hashed.
std::uint64_t flow_id(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_number = error == std::errc() && end == text.data() + text.size() && !text.starts_with('0');
  return is_number ? number : std::hash<std::string_view>()(text);
}

/// Returns the offset of the last `]` that follows a `}`, if it lies behind `from`.
std::optional<std::size_t> end_of_list(std::string_view text, std::size_t from) {
  for (std::size_t end = text.rfind(']'); end != text.npos && end > from; end = text.rfind(']', end - 1)) {
    if (text[text.find_last_not_of(" \t\r\n", end - 1)] == '}') return end;
  }
  return std::nullopt;
}

class ChunkParser {
 public:
  ChunkParser(std::string_view text, std::size_t start, std::int64_t base_ns)
      : text_(text), cursor_(text, start), base_ns_(base_ns) {
    chunk_.start = start;
  }

  TraceChunk parse(std::size_t limit) && {
    std::optional<TraceChunk::End> end;
    while (!end) {
      try {
        end = read_events(limit);
      } catch (const JsonCursor::Broken& broken) {
        if (!skip_damaged_event(broken.offset)) end = TraceChunk::End::kBroken;
      }
    }
    chunk_.end = *end;
    chunk_.arguments = compress(arguments_.bytes());
    return std::move(chunk_);
  }

 private:
  TraceChunk::End read_events(std::size_t limit) {
    using enum TraceChunk::End;
    while (cursor_.has_more()) {
      chunk_.stop = cursor_.offset();
      if (chunk_.stop >= limit) return kAtLimit;
      if (cursor_.take(']')) return kClosed;
      Event event;
      event.read(cursor_);
      if (cursor_.offset() - chunk_.stop > TraceChunk::kLargestEventMib << 20) return kOversized;
      ++(add(event) ? chunk_.events : chunk_.bad_events);
      if (cursor_.take(',') || !cursor_.has_more() || cursor_.is_at(']')) continue;
      chunk_.stop = cursor_.offset();
      return kBroken;
    }
    return kUnterminated;
  }

  /// Some profilers do not escape the quotes in a name. That costs one event. An error at the end of the text
  /// shows a cut instead, and zeros show a part of the file that was never written.
  bool skip_damaged_event(std::size_t error_offset) {
    constexpr std::size_t kLongestSkip = 1 << 20;
    if (error_offset >= text_.size() || text_[chunk_.stop] != '{') return false;
    const std::size_t limit = std::min(chunk_.stop + kLongestSkip, text_.size());
    std::optional<std::size_t> next = guess_event_start(text_, chunk_.stop + 1, limit);
    if (!next && limit == text_.size()) next = end_of_list(text_, error_offset);
    if (!next || text_.substr(chunk_.stop, *next - chunk_.stop).find('\0') != text_.npos) return false;
    cursor_ = JsonCursor(text_, *next);
    ++chunk_.bad_events;
    return true;
  }

  /// Returns false for an invalid event.
  bool add(const Event& event) {
    if (!event.phase.starts_with('"')) return false;
    const char phase = event.phase.size() == 3 ? event.phase[1] : '?';
    if (phase == 'M') add_label(event);
    if (std::ranges::count(kTimedPhases, phase) == 0) return true;
    std::optional<std::int64_t> ts_ns = time_ns(event.ts);
    if (!ts_ns) return false;
    if (phase == 'C' && *ts_ns == 0) return true;
    if (*ts_ns < kEarliestDateNs) ts_ns = std::min(*ts_ns + base_ns_, kLargestNs);
    if (phase == 'C') {
      add_samples(event, *ts_ns);
    } else if (phase == 's' || phase == 'f' || phase == 't') {
      chunk_.flow_points.push_back({.ts_ns = *ts_ns,
                                    .id = flow_id(plain(event.id)),
                                    .lane = lane_of(event),
                                    .category = chunk_.texts.add(plain(event.category)),
                                    .is_end = phase != 's'});
    } else {
      return add_slice(event, phase, *ts_ns);
    }
    return true;
  }

  bool add_slice(const Event& event, char phase, std::int64_t start_ns) {
    const std::int64_t dur_ns = phase == 'X' ? std::max<std::int64_t>(time_ns(event.dur).value_or(0), 0) : 0;
    if (start_ns + dur_ns > kLargestNs) return false;
    Slice slice{start_ns, dur_ns, lane_of(event), chunk_.texts.add(plain(event.name)),
                chunk_.texts.add(plain(event.category))};
    if (event.arguments.starts_with('{') && event.arguments != "{}") {
      arguments_.text(event.arguments);
      slice.arguments = ++chunk_.argument_count;
    }
    if (phase == 'B' || phase == 'E') {
      chunk_.brackets.push_back({slice, phase == 'B'});
    } else {
      chunk_.slices.push_back(slice);
    }
    return true;
  }

  void add_samples(const Event& event, std::int64_t ts_ns) {
    std::string_view accelerator;
    values_.clear();
    for_each_argument(event, [&](std::string_view key, JsonCursor& cursor) {
      if (key == "acc_id") {
        accelerator = plain(cursor.raw());
      } else if (const std::optional<double> value = cursor.real()) {
        values_.emplace_back(key, *value);
      }
    });
    for (const auto& [member, value] : values_) {
      const std::string& key =
          key_of({plain(event.pid), plain(event.name), plain(event.id), accelerator, member});
      chunk_.samples.push_back({ts_ns, value, chunk_.counters.add(key)});
    }
  }

  void add_label(const Event& event) {
    for_each_argument(event, [&](std::string_view key, JsonCursor& cursor) {
      std::string value = cursor.text();
      if (key == "name" || key == "labels" || key == "sort_index")
        chunk_.labels.push_back({lane_of(event), std::string(plain(event.name)), std::move(value)});
    });
  }

  /// The arguments have only been skipped so far. An error in them must not count as a break in the trace.
  template <class Visit>
  static void for_each_argument(const Event& event, const Visit& visit) {
    try {
      JsonCursor cursor(event.arguments);
      if (cursor.is_at('{')) cursor.for_each_member([&](std::string_view key) { visit(key, cursor); });
    } catch (const JsonCursor::Broken&) {
      return;
    }
  }

  std::uint32_t lane_of(const Event& event) {
    if (!last_lane_ || event.pid != last_pid_ || event.tid != last_tid_) {
      last_lane_ = chunk_.lanes.add(key_of({plain(event.pid), plain(event.tid)}));
      last_pid_ = event.pid;
      last_tid_ = event.tid;
    }
    return *last_lane_;
  }

  const std::string& key_of(std::initializer_list<std::string_view> parts) {
    key_.clear();
    for (const std::string_view part : parts) key_.append(part) += TraceChunk::kSeparator;
    return key_;
  }

  std::string_view text_;
  JsonCursor cursor_;
  std::int64_t base_ns_;
  TraceChunk chunk_;
  ByteWriter arguments_;
  std::optional<std::uint32_t> last_lane_;
  std::string_view last_pid_;
  std::string_view last_tid_;
  std::string key_;
  std::vector<std::pair<std::string_view, double>> values_;
};

bool looks_like_event(std::string_view text, std::size_t start) {
  constexpr std::size_t kLongestTried = 1 << 16;
  const std::size_t before = text.find_last_not_of(" \t\r\n", start - 1);
  if (before == std::string_view::npos || text[before] != ',') return false;
  try {
    JsonCursor cursor(text.substr(start, kLongestTried));
    Event event;
    event.read(cursor);
    return !event.phase.empty();
  } catch (const JsonCursor::Broken&) {
    return false;
  }
}

}  // namespace

TraceChunk parse_trace_chunk(std::string_view text, std::size_t start, std::size_t limit,
                             std::int64_t base_ns) {
  return ChunkParser(text, start, base_ns).parse(limit);
}

std::optional<std::size_t> guess_event_start(std::string_view text, std::size_t from, std::size_t limit) {
  constexpr int kMaxTries = 64;
  const std::string_view searched = text.substr(0, limit);
  std::size_t start = searched.find('{', from);
  for (int tries = 0; tries < kMaxTries && start != std::string_view::npos; ++tries) {
    if (looks_like_event(text, start)) return start;
    start = searched.find('{', start + 1);
  }
  return std::nullopt;
}

}  // namespace ascendtool::profile
