#include "profile/analysis/host_stacks.h"

#include <fmt/core.h>

#include "base/formats/json_cursor.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

/// The profiler records the call stacks of all operators or of none. Unpacking their arguments is costly, so
/// the search ends after this many.
constexpr std::int64_t kOperatorsSearchedForStacks = 1000;

/// The frames are separated by semicolons, and the innermost comes first.
std::string_view innermost_user_frame(std::string_view call_stack) {
  for (const std::string_view frame : split(call_stack, ';')) {
    const std::size_t start = frame.find_first_not_of(" \r\n");
    if (start != frame.npos && is_user_frame(frame.substr(start))) return frame.substr(start);
  }
  return "";
}

}  // namespace

std::optional<std::int64_t> Launch::host_ns() const {
  const std::int64_t ns = request_ns == kNoTime ? call_ns : request_ns;
  return ns == kNoTime ? std::nullopt : std::optional(ns);
}

void Launch::complete_with(const Launch& other) {
  const Launch own = *this;
  if (request_ns == kNoTime) *this = other;
  const Launch& of_call = own.call_ns == kNoTime ? other : own;
  call_ns = of_call.call_ns;
  call = of_call.call;
}

HostEvent HostStacks::event_of(const SliceItem& slice) {
  if (slice.name >= std::ssize(events_)) events_.resize(slice.name + 1);
  std::optional<HostEvent>& event = events_[slice.name];
  if (!event) event = host_event_of(file_.text(slice.category), file_.text(slice.name));
  return *event;
}

HostStacks::TextId HostStacks::module_path(TextId parent, TextId name) {
  const auto [path, is_new] = module_paths_.try_emplace({parent, name});
  if (is_new)
    path->second = file_.add_text(
        fmt::format("{}{}{}", file_.text(parent), parent == 0 ? "" : "/", module_name_of(file_.text(name))));
  return path->second;
}

HostStacks::TextId HostStacks::source_in_arguments(std::int64_t arguments) {
  if (arguments == last_source_.first) return last_source_.second;
  if (!has_call_stacks_ && ++operators_without_stack_ > kOperatorsSearchedForStacks) return 0;
  arguments_.parse(file_.arguments(arguments));
  std::string buffer;
  const std::string_view call_stack = unescaped(arguments_.text("Call stack"), buffer);
  has_call_stacks_ = has_call_stacks_ || !call_stack.empty();
  last_source_ = {arguments, file_.add_text(innermost_user_frame(call_stack))};
  return last_source_.second;
}

void HostStacks::add_frame(const SliceItem& slice, Launch& launch, std::int64_t& outer_arguments) {
  const auto name = static_cast<TextId>(slice.name);
  const HostEvent event = event_of(slice);
  if (event == HostEvent::kModule) launch.module = module_path(launch.module, name);
  if (event == HostEvent::kUserFrame) launch.source = name;
  if (event == HostEvent::kRuntimeCall)
    std::tie(launch.call, launch.call_ns) = std::pair(name, slice.start_ns);
  if (event != HostEvent::kOperator && event != HostEvent::kInnerOperator) return;
  if (launch.outer_operator == 0) outer_arguments = slice.arguments;
  if (launch.outer_operator == 0 && event == HostEvent::kOperator) launch.outer_operator = name;
  launch.inner_operator = name;
  launch.inner_arguments = static_cast<std::uint32_t>(slice.arguments);
}

Launch HostStacks::launch_at(const FlowEnd& place) {
  Thread& thread = threads_[place.lane];
  while (std::ssize(thread.rows) <= place.depth)
    thread.rows.emplace_back(file_, RowKey{place.lane, std::ssize(thread.rows)});
  if (timeline_.lanes()[place.lane].role == Role::kRuntime) {
    const SliceItem* const call = thread.rows[place.depth].seek(place.slice_start_ns);
    return {.call_ns = place.slice_start_ns, .call = call == nullptr ? 0 : static_cast<TextId>(call->name)};
  }
  Launch launch{.request_ns = place.ts_ns};
  Origin forward;
  std::int64_t outer_arguments = 0;
  bool is_in_backward = false;
  auto& origins = thread.backward_origins;
  for (std::int64_t depth = 0; depth <= place.depth; ++depth) {
    const SliceItem* const slice = thread.rows[depth].seek(place.ts_ns);
    if (slice == nullptr) continue;
    add_frame(*slice, launch, outer_arguments);
    if (event_of(*slice) != HostEvent::kBackward) continue;
    if (!std::exchange(is_in_backward, true))
      origins.erase(origins.begin(), origins.lower_bound(slice->start_ns));
    const auto origin = origins.lower_bound(slice->start_ns);
    if (origin != origins.end() && origin->first <= slice->last_ns()) forward = origin->second;
  }
  if (launch.outer_operator == 0) launch.outer_operator = launch.inner_operator;
  if (launch.source == 0 && outer_arguments != 0) launch.source = source_in_arguments(outer_arguments);
  if (launch.module == 0) launch.module = forward.module;
  if (forward.source != 0) launch.source = forward.source;
  return launch;
}

void HostStacks::link_backward(const FlowItem& flow) {
  const Launch forward = launch_at(flow.from);
  if (forward.module != 0 || forward.source != 0)
    threads_[flow.to.lane].backward_origins[flow.to.slice_start_ns] = {forward.module, forward.source};
}

}  // namespace ascendtool::profile
