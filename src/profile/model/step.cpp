#include "profile/model/step.h"

#include <algorithm>

#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {

std::int64_t Step::ns(Time which) const {
  return std::clamp(ns_of_us(times_us[which].value_or(0)), which == kPreparing ? 0 : -kLongestStepNs,
                    kLongestStepNs);
}

StepParts Step::parts() const {
  const std::int64_t exchange_ns = measures.exchange_ns.value_or(0);
  const std::int64_t idle_ns = std::max<std::int64_t>(measures.dur_ns - ns(kComputing) - exposed_ns(), 0);
  const std::int64_t preparing_ns = std::min(measures.idle_preparing_ns, idle_ns);
  return {ns(kComputing) - exchange_ns, exposed_ns() + exchange_ns, idle_ns - preparing_ns, preparing_ns};
}

std::optional<std::int64_t> Step::number() const { return parse_integer(bare_step(name).value_or("")); }

bool Step::is_negative() const {
  return std::min({ns(kComputing), ns(kExposed), ns(kCommunication), ns(kFree)}) < 0;
}

std::optional<std::string> bare_step(const std::optional<std::string>& name) {
  constexpr std::string_view kPrefix = "step";
  if (!name || name->empty() || name == kPrefix) return std::nullopt;
  return name->substr(name->starts_with(kPrefix) ? kPrefix.size() : 0);
}

bool has_named_step(std::span<const Step> steps) {
  return std::ranges::any_of(steps, [](const Step& step) { return bare_step(step.name).has_value(); });
}

bool has_several_steps(std::span<const Step> steps) {
  return std::ranges::any_of(steps, [&](const Step& step) { return step.name != steps.front().name; });
}

StepNames in_step_order(StepNames names) {
  std::ranges::sort(names, {}, [](const std::optional<std::string>& name) {
    return std::pair(name.value_or("").size(), name);
  });
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace ascendtool::profile
