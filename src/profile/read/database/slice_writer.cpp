#include "profile/read/database/slice_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// This is the order of the processes in a trace. The counters come after them.
constexpr auto kProcessOrder = std::to_array<std::string_view>(
    {"Python", "Python GC", "MSTX", "OS Runtime API", "CANN", "Ascend Hardware", "AI Core Freq",
     kCommunicationProcess, kOverlapProcess});

}  // namespace

std::optional<Span> span_at(const InputDatabase::Row& row) {
  const std::optional<std::int64_t> start_ns = row.integer(0);
  if (!start_ns || *start_ns < -kLargestNs || *start_ns > kLargestNs) return std::nullopt;
  const std::int64_t end_ns = row.integer(1).value_or(*start_ns);
  return Span{*start_ns, end_ns < *start_ns || end_ns > kLargestNs ? *start_ns : end_ns};
}

std::uint32_t SliceWriter::process(std::string_view name, std::optional<std::int64_t> device,
                                   std::int64_t pid) {
  const std::size_t known = timeline_.processes().size();
  const std::uint32_t id = timeline_.process_id(fmt::format("{} {}", name, device.value_or(pid)));
  if (id == known) {
    Process& process = timeline_.processes().back();
    process = {process.pid, std::string(name), device ? "NPU" : "CPU",
               std::ranges::find(kProcessOrder, name) - kProcessOrder.begin(), device};
  }
  return id;
}

std::uint32_t SliceWriter::add_lane(std::uint32_t process, std::string_view tid, std::string_view name,
                                    std::int64_t order) {
  const std::uint32_t id = timeline_.lane_id(process, tid);
  if (Lane& lane = timeline_.lanes()[id]; !lane.order) {
    lane.name = name;
    lane.order = order;
  }
  return id;
}

std::uint32_t SliceWriter::thread_lane(std::string_view process_name, std::int64_t global_tid,
                                       std::string_view domain) {
  const std::tuple key(global_tid, std::int64_t{0}, process_name, domain);
  if (const auto known = lanes_.find(key); known != lanes_.end()) return known->second;
  const std::int64_t tid = global_tid & 0xFFFFFFFF;
  const std::string name = domain.empty() ? std::to_string(tid) : fmt::format("{} {}", tid, domain);
  return lanes_[LaneKey(key)] =
             add_lane(process(process_name, std::nullopt, global_tid >> 32), name, "Thread " + name, tid);
}

std::uint32_t SliceWriter::device_lane(std::string_view process_name, std::int64_t device,
                                       std::string_view name, std::int64_t order, std::string_view group) {
  const std::tuple key(device, order, process_name, group);
  if (const auto known = lanes_.find(key); known != lanes_.end()) return known->second;
  const std::string tid = group.empty() ? std::to_string(order) : fmt::format("{} {}", group, order);
  return lanes_[LaneKey(key)] = add_lane(process(process_name, device), tid, name, order);
}

SliceRef SliceWriter::add(std::uint32_t lane, Span span, std::string_view name, std::string_view category) {
  RankWriter& file = timeline_.file();
  timeline_.add(Slice{span.start_ns, span.dur_ns(), lane, file.add_text(name), file.add_text(category),
                      arguments_.empty() ? 0 : file.add_arguments(arguments_.finish())});
  return {span, lane};
}

void SliceWriter::add_flow(std::string_view category, const SliceRef& from, const SliceRef& to) {
  const std::uint32_t text = timeline_.file().add_text(category);
  timeline_.add(FlowPoint{from.span.start_ns, ++flows_, from.span.dur_ns(), from.lane, text, false});
  timeline_.add(FlowPoint{to.span.start_ns, flows_, to.span.dur_ns(), to.lane, text, true});
}

}  // namespace ascendtool::profile
