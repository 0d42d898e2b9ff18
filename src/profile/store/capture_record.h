#pragma once

#include <string>
#include <string_view>

#include "base/record.h"
#include "profile/model/capture.h"
#include "profile/store/bytes.h"
#include "profile/store/format.h"

// The order of the fields here is part of the store's format.

namespace ascendtool::profile {

auto fields(MaybeConst<CallKey> auto& x) { return std::tie(x.step, x.name, x.group, x.is_p2p); }
auto fields(MaybeConst<PacketSize> auto& x) { return std::tie(x.size_mb, x.count, x.time_ms); }
auto fields(MaybeConst<Transport> auto& x) {
  return std::tie(x.name, x.size_mb, x.time_ms, x.gb_per_s, x.large_packet_ratio, x.packets);
}
auto fields(MaybeConst<Call> auto& x) { return std::tie(x.key, x.times, x.transports); }
auto fields(MaybeConst<Link> auto& x) {
  return std::tie(x.key, x.source, x.target, x.transport, x.call_name, x.size_mb, x.time_ms, x.gb_per_s);
}
auto fields(MaybeConst<Warning> auto& x) { return std::tie(x.code, x.path, x.message); }
auto fields(MaybeConst<StepMeasures> auto& x) {
  return std::tie(x.dur_ns, x.idle_preparing_ns, x.unknown_preparing_ns, x.bubble_ns, x.exchange_ns,
                  x.tail_ns);
}
auto fields(MaybeConst<Step> auto& x) { return std::tie(x.name, x.device, x.times_us, x.measures); }
auto fields(MaybeConst<TimelineSummary> auto& x) {
  return std::tie(x.first_ns, x.last_ns, x.lanes, x.slices, x.slice_ns, x.slices_by_process,
                  x.flows_by_category, x.loose_flow_ends, x.counters, x.counter_samples, x.stream_slices);
}
auto fields(MaybeConst<KernelTotal> auto& x) { return std::tie(x.type, x.count, x.total_ns); }
auto fields(MaybeConst<MemorySummary> auto& x) {
  return std::tie(x.peak_allocated_bytes, x.peak_reserved_bytes, x.allocations, x.static_operators);
}
auto fields(MaybeConst<CommunicationSummary> auto& x) {
  return std::tie(x.calls, x.elapsed_ns, x.transit_ns, x.wait_ns, x.bytes);
}
auto fields(MaybeConst<ProcessGroup> auto& x) { return std::tie(x.id, x.name, x.ranks); }
auto fields(MaybeConst<Metadata> auto& x) { return std::tie(x.groups, x.distributed_args); }
auto fields(MaybeConst<Host> auto& x) { return std::tie(x.uid, x.name); }
auto fields(MaybeConst<Chip> auto& x) { return std::tie(x.name, x.cube_cores, x.vector_cores, x.rated_mhz); }
auto fields(MaybeConst<RankCapture> auto& x) {
  return std::tie(x.path, x.kind, x.source, x.rank, x.host, x.devices, x.rank_devices, x.timeline, x.kernels,
                  x.memory, x.steps, x.communication, x.call_totals, x.links, x.metadata, x.warnings,
                  x.iterations_ns, x.host_uid, x.has_kernel_types, x.has_kernels_from_timeline,
                  x.has_steps_from_timeline, x.metadata.environment, x.chip);
}

/// Encodes a whole capture as one blob, so that the next import need not read its files.
inline std::string encode_capture(const RankCapture& capture) { return compress(encode_record(capture)); }
/// `version` is that of the store. Throws an Error if the blob is damaged.
RankCapture decode_capture(std::string_view data, std::int64_t version = kStoreVersion);

}  // namespace ascendtool::profile
