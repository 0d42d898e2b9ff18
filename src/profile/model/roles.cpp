#include "profile/model/roles.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"
#include "profile/model/tables.h"

namespace ascendtool::profile {
namespace {

using NamedRole = std::pair<std::string_view, Role>;

constexpr auto kProcessRoles = std::to_array<NamedRole>({
    {"Python", Role::kFramework},
    {"MindSpore", Role::kFramework},
    {"CANN", Role::kRuntime},
    {"Ascend Hardware", Role::kStream},
    {kCommunicationProcess, Role::kCommunication},
    {"HCCL", Role::kCommunication},
    {kOverlapProcess, Role::kOverlap},
});

/// The categories with a capital letter are those of PyTorch before version 1.13.
constexpr auto kCategoryRoles = std::to_array<NamedRole>({
    {"cpu_op", Role::kFramework},
    {"Operator", Role::kFramework},
    {"user_annotation", Role::kFramework},
    {"python_function", Role::kFramework},
    {"cpu_instant_event", Role::kFramework},
    {"cuda_runtime", Role::kRuntime},
    {"cuda_driver", Role::kRuntime},
    {"Runtime", Role::kRuntime},
    {"kernel", Role::kStream},
    {"Kernel", Role::kStream},
    {"gpu_memcpy", Role::kStream},
    {"Memcpy", Role::kStream},
    {"gpu_memset", Role::kStream},
    {"Memset", Role::kStream},
});

constexpr std::string_view kModulePrefix = "nn.Module: ";

bool has_any_part(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

HostEvent python_event_of(std::string_view name) {
  if (name.starts_with(kModulePrefix)) return HostEvent::kModule;
  return is_user_frame(name) ? HostEvent::kUserFrame : HostEvent::kOther;
}

/// The runtime's own tasks have names such as EVENT_WAIT, and those of HCCL have names such as Notify Wait.
bool is_control_task(std::string_view name) {
  const bool is_upper_case = name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == name.npos;
  return (is_upper_case && contains(name, "_")) || is_one_of(name, {"SDMA", "RDMA", "Write Value"}) ||
         name.starts_with("Notify ") || name.starts_with("hcom_") || is_kernel_of_collective(name);
}

}  // namespace

Role role_of_word(std::string_view word) {
  const auto* const known = std::ranges::find(kRoleWords, word);
  return known == kRoleWords.end() ? Role::kOther : static_cast<Role>(known - kRoleWords.begin());
}

Role role_of_names(std::string_view process, std::string_view thread) {
  // msprof adds the device to the names when it has several.
  const auto* const known = std::ranges::find_if(kProcessRoles, [&](const NamedRole& role) {
    const std::string_view name = role.first;
    return process.starts_with(name) && (process == name || contains(process.substr(name.size(), 2), "("));
  });
  if (known == kProcessRoles.end() || thread.starts_with("Step Trace")) return Role::kOther;
  return known->second == Role::kCommunication && thread.starts_with("Plane ") ? Role::kTransfer
                                                                               : known->second;
}

Role role_of_category(std::string_view category) {
  const auto* const known = std::ranges::find(kCategoryRoles, category, &NamedRole::first);
  return known == kCategoryRoles.end() ? Role::kOther : known->second;
}

Role role_of_slice(Role lane, std::string_view category) {
  const Role own = role_of_category(category);
  return own == Role::kRuntime || (lane == Role::kStream && !category.empty()) ? own : lane;
}

std::string thread_of_group(std::string_view group) { return fmt::format("Group {} Communication", group); }

std::string_view group_of_thread(std::string_view thread) {
  constexpr std::string_view kPrefix = "Group ";
  constexpr std::string_view kSuffix = " Communication";
  if (thread.size() <= kPrefix.size() + kSuffix.size() || !thread.starts_with(kPrefix) ||
      !thread.ends_with(kSuffix))
    return "";
  return thread.substr(kPrefix.size(), thread.size() - kPrefix.size() - kSuffix.size());
}

HostEvent host_event_of(std::string_view category, std::string_view name) {
  if (step_number_of(name)) return HostEvent::kStep;

  if (category == "python_function") return python_event_of(name);
  if (role_of_category(category) == Role::kRuntime) return HostEvent::kRuntimeCall;
  if (category != "cpu_op" && category != "Operator") return HostEvent::kOther;
  if (name.starts_with("autograd::engine::evaluate_function")) return HostEvent::kBackward;
  // torch_npu records annotations, such as Optimizer.step#SGD.step, as operators.
  if (contains(name, "#")) return HostEvent::kOther;
  return contains(name, "::") && !name.starts_with("torch::") ? HostEvent::kOperator
                                                              : HostEvent::kInnerOperator;
}

std::optional<std::int64_t> step_number_of(std::string_view name) {
  constexpr std::string_view kPrefix = "ProfilerStep#";
  return name.starts_with(kPrefix) ? parse_integer(name.substr(kPrefix.size())) : std::nullopt;
}

std::string_view module_name_of(std::string_view name) { return name.substr(kModulePrefix.size()); }

bool is_user_frame(std::string_view frame) {
  const std::string_view file = frame.substr(0, frame.rfind(".py("));
  if (file.size() == frame.size()) return false;
  // The profiler removes the folders of Python's search path from some names, and not from others.
  const std::size_t packages = file.rfind("-packages/");
  if (packages == file.npos && contains(file, "/lib/python3")) return false;
  const std::string_view inner = packages == file.npos ? file : file.substr(file.find('/', packages) + 1);
  return !is_one_of(inner.substr(0, inner.find('/')),
                    {"torch", "torch_npu", "threading", "contextlib", "runpy"});
}

DeviceEvent device_event_of(Role role, std::string_view category, std::string_view name) {
  if (role == Role::kCommunication) return DeviceEvent::kCollective;
  if (category.empty()) {
    if (name == "MEMCPY_ASYNC") return DeviceEvent::kCopy;
    return is_control_task(name) ? DeviceEvent::kControl : DeviceEvent::kKernel;
  }
  if (role_of_category(category) != Role::kStream) return DeviceEvent::kControl;
  if (!equal_ignoring_case(category, "kernel")) return DeviceEvent::kCopy;
  const bool is_nccl = has_any_part(name.substr(0, name.find('(')),
                                    {"ncclKernel", "ncclDevKernel", "ncclSymk", "ncclSymDevKernel"}) ||
                       name.starts_with("nccl") || name.starts_with("rccl");
  return is_nccl ? DeviceEvent::kCollective : DeviceEvent::kKernel;
}

bool is_kernel_task_type(std::string_view task_type) {
  // The profiler of early 2024 calls most kernels Other at its level 0.
  return task_type.starts_with("KERNEL_") ||
         is_one_of(task_type, {"AI_CORE", "AI_VECTOR_CORE", "AI_CPU", "AIV_SQE", "MIX_AIC", "MIX_AIV",
                               "DSA_SQE", "DSA", "DVPP", "STARS_COMMON", "Other"});
}

std::string_view type_of_npu_kernel(std::string_view name) {
  if (name.starts_with("aclnn") && !name.ends_with('_')) return name.substr(name.rfind('_') + 1);
  const std::string_view last = name.substr(name.rfind('/') + 1);
  const std::size_t number = last.rfind("-op");
  return number != last.npos && number > 0 && is_digits(last.substr(number + 3)) ? last.substr(0, number)
                                                                                 : kMissingName;
}

bool is_kernel_of_collective(std::string_view name) {
  return name.ends_with("AivKernel") || name.ends_with("AicpuKernel");
}

bool is_expert_exchange(std::string_view name) {
  if (!has_any_part(name, {"ispatch", "ombine"})) return false;
  return has_any_part(name, {"MoeDistributeDispatch", "MoeDistributeCombine", "MoeDispatchNormal",
                             "MoeCombineNormal", "NotifyDispatch", "deep_ep::"});
}

}  // namespace ascendtool::profile
