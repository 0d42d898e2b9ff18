#include "accuracy/dump/framework/implied_links.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/framework/node_name.h"

namespace ascendtool::dump {
namespace {

struct ModuleId {
  Pass pass = Pass::kNone;
  std::string_view path;  ///< empty for the root model

  auto operator<=>(const ModuleId&) const = default;
  bool is_module() const { return pass == Pass::kForward || pass == Pass::kBackward; }
  bool is_inside(const ModuleId& outer) const {
    return pass == outer.pass && path != outer.path && starts_with_fields(path, outer.path);
  }
};

ModuleId module_id_of(std::string_view full_name) {
  const NodeName name = parse_node_name(full_name);
  return name.is_api ? ModuleId{} : ModuleId{name.pass, name.path == "__root__" ? "" : name.path};
}

/// Maps each module to the positions of its entries, in ascending order.
using Calls = std::map<ModuleId, std::vector<std::size_t>>;

/// Tries the enclosing modules from the innermost outward, and returns the first entry that `choose` picks.
template <class Choose>
std::optional<std::size_t> find_enclosing(ModuleId id, const Calls& calls, const Choose& choose) {
  while (id.is_module() && !id.path.empty()) {
    id.path = without_last_fields(id.path, 1);
    const auto outer = calls.find(id);
    if (outer == calls.end()) continue;
    if (const std::optional<std::size_t> entry = choose(outer->second)) return entry;
  }
  return std::nullopt;
}

bool is_in_order_of_start(const std::vector<ModuleId>& ids, const Calls& calls) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const auto first =
        find_enclosing(ids[i], calls, [](const auto& entries) { return std::optional(entries.front()); });
    if (first) return *first < i;
  }
  return false;
}

std::vector<std::size_t> completion_order_of(const std::vector<ModuleId>& ids) {
  std::vector<std::size_t> order;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (; ids[i].is_module() && !open.empty() && !ids[i].is_inside(ids[open.back()]); open.pop_back()) {
      order.push_back(open.back());
    }
    (ids[i].is_module() ? open : order).push_back(i);
  }
  order.insert(order.end(), open.rbegin(), open.rend());
  return order;
}

}  // namespace

void imply_links(FrameworkDump& dump) {
  std::vector<ModuleId> ids;
  Calls calls;
  for (const Entry& entry : dump.entries) {
    const ModuleId id = ids.emplace_back(module_id_of(dump.names[entry.name]));
    if (id.is_module()) calls[id].push_back(ids.size() - 1);
  }
  const bool by_start = is_in_order_of_start(ids, calls);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].pass == Pass::kGradients) continue;
    const auto nearest = [&](const std::vector<std::size_t>& entries) -> std::optional<std::size_t> {
      const auto next = std::ranges::upper_bound(entries, i);
      if (next == (by_start ? entries.begin() : entries.end())) return std::nullopt;
      return by_start ? next[-1] : *next;
    };
    const std::optional<std::size_t> parent = find_enclosing(ids[i], calls, nearest);
    dump.links.push_back(
        {dump.entries[i].name, parent ? std::optional(dump.entries[*parent].name) : std::nullopt});
  }
  if (by_start) dump.completion_order = completion_order_of(ids);
}

}  // namespace ascendtool::dump
