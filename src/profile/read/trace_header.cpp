#include "profile/read/trace_header.h"

#include <algorithm>

#include "base/error.h"
#include "base/formats/json_cursor.h"
#include "base/io/gzip.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kBaseTimeKey = "baseTimeNanoseconds";

/// Ascend's profiler calls the groups of a pipeline "pp", and so do the analyses.
std::string group_name_of(const std::string& description) {
  const std::string lower = lower_case(description);
  if (lower.starts_with("pipeline") || lower == "mesh_pp") return "pp";
  return lower == "undefined" ? "" : description;
}

ProcessGroup read_process_group(JsonCursor& json) {
  ProcessGroup group;
  json.for_each_member([&](std::string_view key) {
    const std::string value = json.text();
    if (key == "pg_name") group.id = value;
    if (key == "pg_desc") group.name = group_name_of(value);
    if (key == "ranks") group.ranks = parse_ranks(value);
  });
  return group;
}

void read_header_member(std::string_view key, JsonCursor& json, TraceHeader& header) {
  if (key == "distributedInfo") {
    return json.for_each_member([&](std::string_view inner) {
      if (inner == "pg_config")
        return json.for_each_element([&] { header.groups.push_back(read_process_group(json)); });
      if (const std::string value = json.text(); inner == "rank") header.rank = parse_integer(value);
    });
  }
  if (key == "deviceProperties" && json.is_at('[')) {
    return json.for_each_element([&] {
      json.for_each_member([&](std::string_view inner) {
        if (std::string value = json.text(); inner == "name") header.device_name = std::move(value);
      });
    });
  }
  const std::string_view value = JsonCursor::unquoted(json.raw());
  if (key == kBaseTimeKey) header.base_ns = std::max<std::int64_t>(scaled_decimal(value, 0).value_or(0), 0);
  if (key == "host_name") header.host = value;
}

/// PyTorch 2.3 and 2.4 write the base time last, but the events need it first.
void find_base_time_at_end(std::string_view text, TraceHeader& header) {
  constexpr std::size_t kSearchedBytes = 64 << 10;
  const std::string_view end = text.substr(text.size() - std::min(text.size(), kSearchedBytes));
  const std::size_t key = end.rfind(kBaseTimeKey);
  if (key == end.npos) return;
  try {
    JsonCursor json(end, key + kBaseTimeKey.size());
    if (json.take('"') && json.take(':')) read_header_member(kBaseTimeKey, json, header);
  } catch (const JsonCursor::Broken&) {
    return;
  }
}

bool is_kineto_head(std::string_view head) {
  const auto has = [&](std::string_view word) { return contains(head, fmt::format("\"{}\"", word)); };
  if (!JsonCursor(without_byte_order_mark(head)).is_at('{')) return false;
  // The list of devices or of process groups can be longer than what was read.
  if (!has("traceEvents")) return has("schemaVersion") && (has("deviceProperties") || has("distributedInfo"));
  return has("schemaVersion") || has("distributedInfo") || has(kBaseTimeKey) || has("External id");
}

}  // namespace

std::optional<std::size_t> read_trace_head(std::string_view text, TraceHeader& header) {
  JsonCursor json(text);
  try {
    if (json.take('{')) {
      for (std::string key; (key = json.text()) != "traceEvents"; json.expect(',')) {
        json.expect(':');
        read_header_member(key, json, header);
      }
      json.expect(':');
      if (header.base_ns == 0) find_base_time_at_end(text, header);
    }
    json.expect('[');
    return json.offset();
  } catch (const JsonCursor::Broken&) {
    return std::nullopt;
  }
}

void read_trace_tail(std::string_view text, TraceHeader& header) {
  try {
    for (JsonCursor json(text); json.take(',');) {
      const std::string key = json.text();
      json.expect(':');
      read_header_member(key, json, header);
    }
  } catch (const JsonCursor::Broken&) {
    return;
  }
}

TraceStart start_of_json_file(const std::string& path) {
  constexpr std::size_t kHeadBytes = 16 << 10;
  std::string head;
  try {
    head = unpacked_head_of(File(path), kHeadBytes);
  } catch (const FileError&) {
    return TraceStart::kUnreadable;
  }
  if (is_kineto_head(head)) return TraceStart::kKineto;
  const std::size_t last = head.find_last_not_of(" \t\r\n");
  const bool is_cut =
      last == head.npos || (head.size() < kHeadBytes && head[last] != '}' && head[last] != ']');
  return is_cut ? TraceStart::kUnreadable : TraceStart::kOther;
}

}  // namespace ascendtool::profile
