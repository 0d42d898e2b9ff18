#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The profilers of NPUs and GPUs have their own names for processes, lanes and events. This file turns them
// into roles and kinds, so that the analyses need not know the device.
namespace ascendtool::profile {

/// Says what a lane shows. The roles from kStream on belong to a device.
enum class Role : std::uint8_t {
  kOther,
  kFramework,      ///< a host thread with the framework's operators and Python calls
  kRuntime,        ///< a host thread with calls of the device's runtime, such as CANN or CUDA
  kStream,         ///< the tasks of one stream
  kCommunication,  ///< the calls of one communication group
  kTransfer,       ///< the small tasks that such calls consist of
  kOverlap,        ///< one of the four lanes that split the device's time
};

/// Role indexes this array.
inline constexpr auto kRoleWords = std::to_array<std::string_view>(
    {"other", "framework", "runtime", "stream", "communication", "transfer", "overlap"});

inline std::string_view word_for(Role role) { return kRoleWords.at(static_cast<std::size_t>(role)); }
/// An unknown word gives kOther.
Role role_of_word(std::string_view word);

inline bool is_on_host(Role role) { return role == Role::kFramework || role == Role::kRuntime; }

inline constexpr std::string_view kGpuLabel = "GPU";
inline constexpr std::string_view kOverlapProcess = "Overlap Analysis";
inline constexpr std::string_view kCommunicationProcess = "Communication";

/// These are the names of the slices with the role kOverlap.
inline constexpr std::string_view kComputingSlice = "Computing";
inline constexpr std::string_view kCommunicationSlice = "Communication";
inline constexpr std::string_view kExposedSlice = "Communication(Not Overlapped)";
inline constexpr std::string_view kFreeSlice = "Free";

/// The profiler's own bubble has only the calls whose names start like this.
inline constexpr std::string_view kReceiveCall = "hcom_receive";

/// Ascend's profilers show a lane's role in the names of its process and its thread.
Role role_of_names(std::string_view process, std::string_view thread);
/// PyTorch's profiler for GPUs shows it only in the categories of the slices.
Role role_of_category(std::string_view category);
/// In a GPU trace, the framework's threads also call the runtime, and the streams also have annotations.
Role role_of_slice(Role lane, std::string_view category);
std::string thread_of_group(std::string_view group);
/// Returns the G of a lane named `Group G Communication`, or the empty string.
std::string_view group_of_thread(std::string_view thread);

inline constexpr std::string_view kMemoryEvent = "[memory]";

enum class HostEvent : std::uint8_t {
  kOther,
  kStep,
  kOperator,       ///< an operator with a namespace, such as `aten::mm`
  kInnerOperator,  ///< any other, such as `aclnnMm` or `MmBackward0`
  kBackward,       ///< the autograd engine's frame around one backward function
  kModule,
  kUserFrame,  ///< a Python call that lies outside PyTorch and the standard library
  kRuntimeCall,
};

HostEvent host_event_of(std::string_view category, std::string_view name);
/// Returns N for `ProfilerStep#N`.
std::optional<std::int64_t> step_number_of(std::string_view name);
/// Returns the name of a module's event without its prefix.
std::string_view module_name_of(std::string_view name);
/// `frame` has the form "FILE(LINE): FUNCTION".
bool is_user_frame(std::string_view frame);

enum class DeviceEvent : std::uint8_t {
  kControl,  ///< an event, a wait or a mark, which does no work of its own
  kKernel,
  kCollective,  ///< a whole communication call, collective or point-to-point
  kCopy,
};

/// `role` is that of the event's lane. On Ascend a name alone cannot show all control tasks, so a kKernel is
/// sure only if `is_kernel_task_type` agrees.
DeviceEvent device_event_of(Role role, std::string_view category, std::string_view name);
bool is_kernel_task_type(std::string_view task_type);

/// An aclnn kernel is called CALL_PART_TYPE, and one of MindSpore SCOPE/TYPE-opN. The name of any other does
/// not show its type, and gives kMissingName.
std::string_view type_of_npu_kernel(std::string_view name);

/// HCCL runs some calls as kernels. The call is listed too, so these must not count a second time.
bool is_kernel_of_collective(std::string_view name);
/// These kernels send tokens to the experts on other ranks and fetch them back. Most of their time is
/// waiting.
bool is_expert_exchange(std::string_view name);

}  // namespace ascendtool::profile
