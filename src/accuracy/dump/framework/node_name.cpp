#include "accuracy/dump/framework/node_name.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::string_view kForward = "forward";
constexpr std::string_view kBackward = "backward";
constexpr auto kApiFamilies =
    std::to_array<std::string_view>({"Tensor", "Torch", "Functional", "NPU", "VF", "Distributed", "Aten",
                                     "Mint", "Primitive", "Jit", "MindSpeed"});

Pass pass_named(std::string_view field) {
  if (field == kForward) return Pass::kForward;
  if (field == kBackward) return Pass::kBackward;
  return field == "parameters_grad" ? Pass::kGradients : Pass::kNone;
}

/// An API has its call number before the pass, and a module has it after the pass. Old gradient names have
/// none.
void find_pass_and_call(std::string_view name, NodeName& parts) {
  const std::string_view last = last_field(name);
  const std::string_view before = last_field(without_last_fields(name, 1));
  const bool pass_is_last = pass_named(last) != Pass::kNone;
  const std::string_view pass = pass_is_last ? last : before;
  parts.pass = pass_named(pass);
  if (parts.pass == Pass::kNone) return;
  parts.pass_offset = static_cast<std::size_t>(pass.data() - name.data());
  const bool has_call = !pass_is_last || (parts.pass != Pass::kGradients && is_digits(before));
  if (has_call) parts.call = pass_is_last ? before : last;
  parts.stem = without_last_fields(name, has_call ? 2 : 1);
}

}  // namespace

NodeName parse_node_name(std::string_view name) {
  NodeName parts{.stem = name};
  parts.is_api =
      std::ranges::any_of(kApiFamilies, [&](std::string_view family) { return name.starts_with(family); });
  find_pass_and_call(name, parts);
  parts.class_name = parts.pass == Pass::kNone ? name : last_field(parts.stem);
  if (parts.is_api) return parts;
  const std::string_view located = without_last_fields(parts.stem, 1);
  parts.path =
      parts.pass == Pass::kNone ? name : located.substr(std::min(located.find('.'), located.size() - 1) + 1);
  return parts;
}

std::string twin_name(std::string_view name) {
  NodeName parts;
  find_pass_and_call(name, parts);
  std::string twin(name);
  if (parts.pass == Pass::kForward) twin.replace(parts.pass_offset, kForward.size(), kBackward);
  if (parts.pass == Pass::kBackward) twin.replace(parts.pass_offset, kBackward.size(), kForward);
  return twin;
}

std::size_t field_count(std::string_view dotted) {
  return dotted.empty() ? 0 : 1 + static_cast<std::size_t>(std::ranges::count(dotted, '.'));
}

std::string_view without_last_fields(std::string_view dotted, std::size_t count) {
  for (; count > 0; --count) {
    const std::size_t dot = dotted.rfind('.');
    dotted = dotted.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  return dotted;
}

std::string_view last_field(std::string_view dotted) { return dotted.substr(dotted.rfind('.') + 1); }

bool starts_with_fields(std::string_view dotted, std::string_view prefix) {
  return prefix.empty() ||
         (dotted.starts_with(prefix) && (dotted.size() == prefix.size() || dotted[prefix.size()] == '.'));
}

std::string join_fields(std::string_view first, std::string_view second) {
  std::string joined(first);
  if (!first.empty() && !second.empty()) joined += '.';
  return joined.append(second);
}

}  // namespace ascendtool::dump
