#include "accuracy/dump/framework/implied_links.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/framework/node_name.h"

namespace ascendtool::dump {
namespace {

struct Place {
  Pass pass = Pass::kNone;
  std::string_view path;  ///< empty for the root model

  auto operator<=>(const Place&) const = default;
  bool is_module() const { return pass == Pass::kForward || pass == Pass::kBackward; }
  bool is_inside(const Place& outer) const {
    return pass == outer.pass && path != outer.path && starts_with_fields(path, outer.path);
  }
};

Place place_of(std::string_view full_name) {
  const NodeName name = parse_node_name(full_name);
  return name.is_api ? Place{} : Place{name.pass, name.path == "__root__" ? "" : name.path};
}

/// The positions of each module's entries, ascending.
using Calls = std::map<Place, std::vector<std::size_t>>;

/// The first of the enclosing modules, innermost first, for which `choose` picks one of its entries.
template <class Choose>
std::optional<std::size_t> find_enclosing(Place place, const Calls& calls, const Choose& choose) {
  while (place.is_module() && !place.path.empty()) {
    place.path = without_last_fields(place.path, 1);
    const auto outer = calls.find(place);
    if (outer == calls.end()) continue;
    if (const std::optional<std::size_t> entry = choose(outer->second)) return entry;
  }
  return std::nullopt;
}

bool is_in_order_of_start(const std::vector<Place>& places, const Calls& calls) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto first =
        find_enclosing(places[i], calls, [](const auto& entries) { return std::optional(entries.front()); });
    if (first) return *first < i;
  }
  return false;
}

std::vector<std::size_t> completion_of_starts(const std::vector<Place>& places) {
  std::vector<std::size_t> order;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (; places[i].is_module() && !open.empty() && !places[i].is_inside(places[open.back()]);
         open.pop_back()) {
      order.push_back(open.back());
    }
    (places[i].is_module() ? open : order).push_back(i);
  }
  order.insert(order.end(), open.rbegin(), open.rend());
  return order;
}

}  // namespace

void imply_links(FrameworkDump& dump) {
  std::vector<Place> places;
  Calls calls;
  for (const Entry& entry : dump.entries) {
    const Place place = places.emplace_back(place_of(dump.names[entry.name]));
    if (place.is_module()) calls[place].push_back(places.size() - 1);
  }
  const bool by_start = is_in_order_of_start(places, calls);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i].pass == Pass::kGradients) continue;
    const auto nearest = [&](const std::vector<std::size_t>& entries) -> std::optional<std::size_t> {
      const auto next = std::ranges::upper_bound(entries, i);
      if (next == (by_start ? entries.begin() : entries.end())) return std::nullopt;
      return by_start ? next[-1] : *next;
    };
    const std::optional<std::size_t> parent = find_enclosing(places[i], calls, nearest);
    dump.links.push_back(
        {dump.entries[i].name, parent ? std::optional(dump.entries[*parent].name) : std::nullopt});
  }
  if (by_start) dump.completion_order = completion_of_starts(places);
}

}  // namespace ascendtool::dump
