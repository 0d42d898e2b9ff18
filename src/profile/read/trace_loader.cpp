#include "profile/read/trace_loader.h"

#include "base/formats/json_cursor.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

std::vector<std::string> parts_of(std::string_view key) {
  std::vector<std::string> parts;
  std::string buffer;
  for (const std::string_view part : split(key, TraceChunk::kSeparator))
    parts.emplace_back(unescaped(part, buffer));
  return parts;
}

}  // namespace

void TraceLoader::add(const TraceChunk& chunk, const std::optional<std::string>& only_pid) {
  add_samples(chunk, only_pid);
  std::vector<std::optional<std::uint32_t>> lanes(chunk.lanes.size());
  for (std::uint32_t id = 0; id < lanes.size(); ++id) {
    const std::vector<std::string> parts = parts_of(chunk.lanes[id]);
    if (!only_pid || only_pid == parts[0])
      lanes[id] = timeline_.lane_id(timeline_.process_id(parts[0]), parts[1]);
  }
  for (const TraceChunk::Label& label : chunk.labels) {
    if (lanes[label.lane]) add_label(label, *lanes[label.lane]);
  }
  if (only_pid) return;

  std::vector<std::uint32_t> texts(chunk.texts.size());
  std::string buffer;
  for (std::uint32_t id = 0; id < texts.size(); ++id)
    texts[id] = timeline_.file().add_text(unescaped(chunk.texts[id], buffer));
  const std::uint32_t first_arguments =
      timeline_.file().add_argument_block(chunk.arguments, chunk.argument_count);
  const auto renumbered = [&](const Slice& slice) {
    return Slice{slice.start_ns,        slice.dur_ns,
                 *lanes[slice.lane],    texts[slice.name],
                 texts[slice.category], slice.arguments == 0 ? 0 : first_arguments + slice.arguments - 1};
  };
  for (const Slice& slice : chunk.slices) timeline_.add(renumbered(slice));
  for (const auto& [slice, opens] : chunk.brackets) add_begin_or_end(renumbered(slice), opens);
  for (FlowPoint point : chunk.flow_points) {
    point.lane = *lanes[point.lane];
    point.category = texts[point.category];
    timeline_.add(point);
  }
}

void TraceLoader::add_samples(const TraceChunk& chunk, const std::optional<std::string>& only_pid) {
  std::vector<std::optional<std::uint32_t>> counters(chunk.counters.size());
  for (std::uint32_t id = 0; id < counters.size(); ++id) {
    const std::vector<std::string> parts = parts_of(chunk.counters[id]);
    if (only_pid && only_pid != parts[0]) continue;
    sampled_pids_.insert(parts[0]);
    const std::string unit_id = parts[2].empty()   ? parts[3]
                                : parts[3].empty() ? parts[2]
                                                   : parts[2] + "/" + parts[3];
    counters[id] = timeline_.counter_id(timeline_.process_id(parts[0]), parts[1], unit_id, parts[4]);
  }
  for (const Sample& sample : chunk.samples) {
    if (counters[sample.counter]) timeline_.add_sample(*counters[sample.counter], sample.ts_ns, sample.value);
  }
}

void TraceLoader::add_label(const TraceChunk::Label& label, std::uint32_t lane_id) {
  Lane& lane = timeline_.lanes()[lane_id];
  Process& process = timeline_.processes()[lane.process];
  if (label.kind == "process_name") process.name = label.value;
  if (label.kind == "process_labels") process.label = label.value;
  if (label.kind == "process_sort_index") process.order = parse_integer(label.value);
  if (label.kind == "thread_name") lane.name = label.value;
  if (label.kind == "thread_sort_index") lane.order = parse_integer(label.value);
}

void TraceLoader::add_begin_or_end(const Slice& slice, bool opens) {
  std::vector<Slice>& open = open_slices_[slice.lane];
  if (opens) {
    open.push_back(slice);
  } else if (!open.empty()) {
    open.back().dur_ns = std::max<std::int64_t>(slice.start_ns - open.back().start_ns, 0);
    timeline_.add(open.back());
    open.pop_back();
  }
}

std::optional<std::string> pid_named(const TraceChunk& chunk, std::string_view name) {
  for (const TraceChunk::Label& label : chunk.labels) {
    if (label.kind == "process_name" && label.value == name) return parts_of(chunk.lanes[label.lane]).front();
  }
  return std::nullopt;
}

}  // namespace ascendtool::profile
