#include "accuracy/mapping/modules/suggest/experts.h"

#include <algorithm>
#include <map>
#include <span>

namespace ascendtool::mapping {
namespace {

struct Member {
  std::size_t position;
  std::int64_t number;
};

using List = std::vector<Member>;
/// The lists of one name whose members have one class, such as the experts of every layer; by path.
using Family = std::map<std::string_view, List>;
using Families = std::map<std::pair<std::string_view, std::string_view>, Family>;

Families families_of(const Outline& outline) {
  Families families;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const std::optional<std::int64_t> number = outline[i].number;
    if (!number || *number < 0 || outline[i].inputs.empty()) continue;
    const std::string_view list = dump::without_last_fields(outline[i].path, 1);
    families[{dump::last_field(list), outline[i].class_name}][list].push_back({i, *number});
  }
  return families;
}

bool is_routed(const List& list, const Outline& outline) {
  const Module& first = outline[list.front().position];
  bool rows_differ = false;
  for (const Member& member : list) {
    const Module& module = outline[member.position];
    const TensorFacts& input = module.inputs.front();
    if (module.size != first.size || module.parameter_count != first.parameter_count ||
        input.last_extent != first.inputs.front().last_extent)
      return false;
    rows_differ = rows_differ || input.count != first.inputs.front().count;
  }
  return rows_differ;
}

/// Returns the number of parameters that the list's idle experts have.
double mark(const List& list, std::int64_t lowest, std::int64_t highest, Outline& outline) {
  for (const Member& member : list) {
    for (Module& module : std::span(outline).first(member.position + 1).last(outline[member.position].size))
      module.expert_number = member.number - lowest;
  }
  const double idle = static_cast<double>(highest - lowest) + 1 - static_cast<double>(list.size());
  return idle * outline[list.front().position].parameter_count;
}

/// Returns the idle experts' parameter counts, by the path of their list.
std::map<std::string_view, double> mark(const Family& family, Outline& outline) {
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = 0;
  for (const auto& [path, list] : family) {
    lowest = std::min(lowest, std::ranges::min(list, {}, &Member::number).number);
    highest = std::max(highest, std::ranges::max(list, {}, &Member::number).number);
  }
  std::map<std::string_view, double> idle;
  for (const auto& [path, list] : family) idle[path] = mark(list, lowest, highest, outline);
  return idle;
}

}  // namespace

void mark_experts(Outline& outline) {
  std::map<std::string_view, double> idle_inside;  // by path
  for (const auto& [name, family] : families_of(outline)) {
    if (std::ranges::none_of(family, [&](const auto& list) { return is_routed(list.second, outline); }))
      continue;
    for (const auto& [list, count] : mark(family, outline)) {
      for (std::string_view path = list; !path.empty(); path = dump::without_last_fields(path, 1))
        idle_inside[path] += count;
    }
  }
  for (Module& module : outline) {
    if (const auto idle = idle_inside.find(module.path); idle != idle_inside.end())
      module.parameter_count += idle->second;
  }
}

}  // namespace ascendtool::mapping
