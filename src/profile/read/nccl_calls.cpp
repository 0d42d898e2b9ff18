#include "profile/read/nccl_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// These are PyTorch's names. Every other type, such as Byte or Float8_e4m3fn, has one byte.
constexpr auto kElementBytes = std::to_array<std::pair<std::string_view, double>>({{"Float", 4},
                                                                                   {"Double", 8},
                                                                                   {"Half", 2},
                                                                                   {"BFloat16", 2},
                                                                                   {"Short", 2},
                                                                                   {"Int", 4},
                                                                                   {"Long", 8},
                                                                                   {"ComplexFloat", 8},
                                                                                   {"ComplexDouble", 16}});

/// The first that a name has counts, so a longer word comes before its parts.
constexpr auto kCallKinds =
    std::to_array<std::string_view>({"allReduce", "allGather", "reduceScatter", "allToAll", "broadcast",
                                     "barrier", "reduce", "gather", "scatter", "sendRecv", "send", "recv"});

/// NCCL runs an all-to-all with its kernel for sends, so PyTorch's names for the call come before the
/// kernel's.
std::string_view call_kind_of(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const std::string plain = lower_case(replace_all(name, "_", ""));
    const auto* const kind = std::ranges::find_if(
        kCallKinds, [&](std::string_view one) { return contains(plain, lower_case(one)); });
    if (kind != kCallKinds.end()) return *kind;
  }
  return "other";
}

/// Returns the larger of the two buffers, as NCCL's own benchmarks count a call.
double message_mb_of(const SliceArguments& arguments) {
  const auto* const type =
      std::ranges::find(kElementBytes, arguments.text("dtype"), &decltype(kElementBytes)::value_type::first);
  const std::int64_t elements = std::max({arguments.integer("In msg nelems").value_or(0),
                                          arguments.integer("Out msg nelems").value_or(0), std::int64_t{0}});
  return static_cast<double>(elements) * (type == kElementBytes.end() ? 1 : type->second) / 1e6;
}

}  // namespace

LaneWriter& NcclCalls::lane_of(std::optional<std::int64_t> device, const std::string& group) {
  LaneWriter*& lane = lanes_[{device, group}];
  if (lane == nullptr)
    lane = &timeline_.add_lane(
        kCommunicationProcess, device,
        {.tid = group, .name = thread_of_group(group), .role = Role::kCommunication, .is_added = true});
  return *lane;
}

const Call& NcclCalls::add(const DeviceTask& task, const SliceArguments& arguments) {
  const std::string_view named_group = arguments.text("Process Group Name");
  const std::string group(named_group.empty() ? kUnnamedGroup : named_group);
  const std::string step = task.step ? std::to_string(*task.step) : "";
  LaneWriter& lane = lane_of(timeline_.device_of(task.lane), group);
  const std::string_view kind =
      call_kind_of({arguments.text("Collective name"), timeline_.file().text(task.launch.outer_operator),
                    timeline_.file().text(task.slice.name)});
  const std::string stem = fmt::format("nccl_{}__{}{}", kind, step, step.empty() ? "" : "_");
  Call& call = calls_.emplace_back(Call{{"step" + step, stem + std::to_string(counts_[{&lane, stem}]++),
                                         group_hash(group), has_p2p_name(kind)}});
  const double elapsed_ms = static_cast<double>(task.slice.dur_ns) / 1e6;
  call.times[Call::kStartUs] = static_cast<double>(task.slice.start_ns) / 1e3;
  call.times[Call::kElapsedMs] = elapsed_ms;
  // The trace does not say how much of a call was waiting, so it gives no time and no bandwidth of a
  // transfer.
  if (const double size_mb = message_mb_of(arguments); size_mb > 0)
    call.transports.push_back({"NCCL", size_mb});
  SliceItem slice = task.slice;
  slice.name = timeline_.file().add_text(call.key.name);
  slice.category = 0;
  lane.add(slice);
  return call;
}

}  // namespace ascendtool::profile
