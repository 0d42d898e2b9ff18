// The operators, types and limits here are those of MindStudio Insight's advice.

#include "profile/viewer/tables/expert_tables.h"

#include <algorithm>
#include <utility>

#include "base/text/text.h"
#include "profile/viewer/store_access/stored_rows.h"
#include "profile/viewer/timeline/slice_lookup.h"

namespace ascendtool::profile::viewer {
namespace {

using Id = std::optional<std::int64_t>;

constexpr std::int64_t kSlowOnCpuNs = 20'000;
constexpr std::int64_t kManyCompilations = 20;
/// A shorter gap is the device's normal pause between two tasks.
constexpr std::int64_t kShortestWaitNs = 10'000;

constexpr std::string_view kReplaceable = "index indexput indexputv2 nonzero";

/// These are the input types that the AI Core supports. The last row is for all other operators.
constexpr auto kCoreTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cast", "float float32 float16 dt_bf16 bool uint8 int32 uint32 int64 uint64"},
    {"equal", "float float32 float16 bool int8 uint8 int32 int64"},
    {"tensorequal", "float float32 float16 bool int8 uint8 int32"},
    {"mul", "float float32 float16 dt_bf16 bool int8 uint8 int32 uint32 int64 uint64"},
    {"", "float float32 float16 dt_bf16 bool int8 uint8 int16 uint16 int32 uint32 int64 uint64"},
});

struct Fusion {
  std::string_view fused;
  std::string_view sequence;
};

constexpr auto kFusions = std::to_array<Fusion>({
    {"RmsNorm", "Cast Square ReduceMeanD Add Rsqrt Cast Cast Mul Cast Cast Mul Cast"},
    {"RmsNorm", "Cast Square MemSet ReduceMean Add Rsqrt Mul Cast Mul"},
    {"RotaryMul", "Mul Slice Neg Slice ConcatD Cast Mul Add"},
    {"RotaryMul", "Mul Slice Neg Slice ConcatD Mul Add"},
    {"RotaryMul", "Mul AsStrided Neg AsStrided ConcatD Mul Add"},
    {"GatherElements", "Transpose Transpose GatherElement Transpose"},
    {"GatherElements", "Transpose Transpose GatherElements Transpose"},
    {"LayerNorm", "Cast LayerNorm Cast"},
});

bool is_listed(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

sql::Value advice_for(const std::string& type, const std::string& input_types, std::int64_t dur_ns) {
  if (is_listed(type, kReplaceable)) return "replace";
  const auto* const rule = std::ranges::find_if(
      kCoreTypes, [&](const auto& one) { return one.first == type || one.first.empty(); });
  for (const std::string_view input : split(input_types, ';')) {
    const bool is_absent = input.empty() || contains(input, "undefined");
    if (!is_absent && !is_listed(input, rule->second)) return "data_type";
  }
  return dur_ns > kSlowOnCpuNs ? sql::Value("slow") : sql::Value();
}

struct Kernel {
  std::int64_t start_ns = 0;
  std::int64_t dur_ns = 0;
  std::string_view type;
  std::string_view name;
};

void add_sequences(std::span<const Kernel> kernels, Id stream, Range time_ns, ResultTable& table) {
  std::array<std::vector<std::string_view>, kFusions.size()> sequences;
  std::ranges::transform(kFusions, sequences.begin(),
                         [](const Fusion& fusion) { return split(fusion.sequence, ' '); });
  while (!kernels.empty()) {
    const auto* const match = std::ranges::find_if(sequences, [&](const auto& types) {
      return types.size() <= kernels.size() &&
             std::ranges::equal(types, kernels.first(types.size()), {}, {}, &Kernel::type);
    });
    const std::span<const Kernel> run = kernels.first(match == sequences.end() ? 1 : match->size());
    kernels = kernels.subspan(run.size());
    const Range own{run.front().start_ns, run.back().start_ns + run.back().dur_ns};
    if (match == sequences.end() || !time_ns.touches(own)) continue;
    const Fusion& fusion = kFusions.at(match - sequences.begin());
    table.add(replace_all(fusion.sequence, " ", ", "), fusion.fused, own.first, own.last - own.first, stream,
              run.front().name, run.front().dur_ns);
  }
}

struct Launch {
  FlowEnd target;
  std::int64_t launch_ns = 0;
};

/// Returns the last launch of each device task, sorted by the task's start.
std::vector<Launch> launches_of(const ListedRank& rank, const Timeline& timeline) {
  std::vector<Launch> launches;
  for (const auto& [type, count] : rank.capture.timeline->flows_by_category) {
    if (type == "MsTx") continue;
    timeline.for_each_flow(timeline.text_id(type).value_or(-1), {}, 0, [&](const FlowItem& flow) {
      if (!timeline.outline().process_of(flow.to.lane).device) return;
      launches.push_back(
          {{flow.to.slice_start_ns, flow.to.lane, flow.to.depth, flow.to.slice_start_ns}, flow.from.ts_ns});
    });
  }
  std::ranges::sort(launches, {},
                    [](const Launch& launch) { return std::pair(launch.target, -launch.launch_ns); });
  const auto repeats = std::ranges::unique(launches, {}, &Launch::target);
  launches.erase(repeats.begin(), repeats.end());
  return launches;
}

/// Tracks until when one device is busy.
struct Device {
  /// These are the busy ranges from Overlap Analysis, the latest first. They are needed because no flow leads
  /// to the later tasks of a batch, or into a graph.
  std::vector<Range> work;
  Id busy_until_ns;

  /// Returns the time since which the device was idle, or nothing if it was never busy.
  Id start(const SliceItem& item) {
    for (; !work.empty() && work.back().first < item.start_ns - kTableErrorNs; work.pop_back())
      busy_until_ns = std::max(busy_until_ns, Id(work.back().last));
    return std::exchange(busy_until_ns, std::max(busy_until_ns, Id(item.last_ns())));
  }
};

std::map<Id, Device> devices_of(const Timeline& timeline) {
  std::map<Id, Device> devices;
  for (const std::int64_t lane : timeline.outline().lane_ids(Role::kOverlap)) {
    std::vector<Range>& work = devices[timeline.outline().process_of(lane).device].work;
    timeline.for_each_slice(lane, {}, [&](const PlacedSlice& slice) {
      if (timeline.name_of(slice.item) != kFreeSlice)
        work.push_back({slice.item.start_ns, slice.item.last_ns()});
    });
  }
  for (auto& [id, device] : devices) std::ranges::sort(device.work, std::greater(), &Range::first);
  return devices;
}

void add_compilations(const Timeline& timeline, Range time_ns, ResultTable& table) {
  std::vector<PlacedSlice> calls;
  for (const std::int64_t lane : timeline.outline().lane_ids(Role::kRuntime)) {
    timeline.for_each_slice(lane, time_ns, [&](const PlacedSlice& slice) {
      if (timeline.name_of(slice.item).ends_with("aclopCompileAndExecute")) calls.push_back(slice);
    });
  }
  if (std::ssize(calls) < kManyCompilations) return;
  for (const auto& [row, item] : calls)
    table.add(timeline.name_of(item), item.start_ns, sql::Value(), item.start_ns, "compile", item.dur_ns,
              row.series, row.depth);
}

}  // namespace

ResultTable ai_cpu_kernels(const ListedRank& rank, Range time_ns) {
  ResultTable table({"name", "type", "start_ns", "dur_ns", "input_types", "advice"});
  table.entry_id = rank.id;
  StoredRows rows(rank.file, Table::kKernel);
  for (const int core = rows.column("core"); rows.next();) {
    if (rows.text(core) != "AI_CPU") continue;
    const Id start_ns = rows.integer("start_ns");
    const std::int64_t dur_ns = rows.integer("dur_ns").value_or(0);
    if (start_ns && !time_ns.touches({*start_ns, *start_ns + dur_ns})) continue;
    const std::string type = rows.text("type");
    const std::string inputs = rows.text("input_types");
    table.add(rows.text("name"), type, start_ns, dur_ns, sql::text_or_null(inputs),
              advice_for(lower_case(type), lower_case(inputs), dur_ns));
  }
  return table.sorted({3, true});
}

ResultTable fusible_sequences(const ListedRank& rank, Range time_ns) {
  std::map<std::pair<Id, Id>, std::vector<Kernel>> streams;
  StoredRows rows(rank.file, Table::kKernel);
  const auto [device, stream, start, duration, type, name] =
      std::array{rows.column("device"), rows.column("stream"), rows.column("start_ns"),
                 rows.column("dur_ns"), rows.column("type"),   rows.column("name")};
  while (rows.next()) {
    if (const Id start_ns = rows.integer(start))
      streams[{rows.integer(device), rows.integer(stream)}].push_back(
          {*start_ns, rows.integer(duration).value_or(0), rows.text(type), rows.text(name)});
  }
  ResultTable table({"sequence", "fused", "start_ns", "dur_ns", "stream", "_name", "_dur_ns"});
  table.entry_id = rank.id;
  for (auto& [key, kernels] : streams) {
    std::ranges::stable_sort(kernels, {}, &Kernel::start_ns);
    add_sequences(kernels, key.second, time_ns, table);
  }
  return table.sorted({3, true});
}

ResultTable dispatch_delays(const ListedRank& rank, const Timeline& timeline, Range time_ns) {
  ResultTable table({"name", "start_ns", "idle_ns", "launch_ns", "advice", "_dur_ns", "_lane", "_depth"});
  table.entry_id = rank.id;
  std::map<Id, Device> devices = devices_of(timeline);
  for (const auto& [target, launch_ns] : launches_of(rank, timeline)) {
    const SliceItem item = timeline.slice_at(target).item;
    Device& device = devices[timeline.outline().process_of(target.lane).device];
    const std::int64_t until_ns = device.start(item).value_or(item.start_ns);
    const std::int64_t idle_ns = item.start_ns - until_ns;
    if (launch_ns > until_ns && idle_ns >= kShortestWaitNs && time_ns.touches({until_ns, item.start_ns}))
      table.add(timeline.name_of(item), item.start_ns, idle_ns, launch_ns, "late", item.dur_ns, target.lane,
                target.depth);
  }
  add_compilations(timeline, time_ns, table);
  return table.sorted({2, true});
}

}  // namespace ascendtool::profile::viewer
