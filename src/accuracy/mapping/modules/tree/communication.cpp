#include "accuracy/mapping/modules/tree/communication.h"

#include <fmt/core.h>

#include <map>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

std::vector<dump::Transfer> transfers_of(const Node& node) {
  const std::string_view function = node.parts.class_name;
  const bool sends = function == "send" || function == "isend";
  if (!sends && function != "recv" && function != "irecv") return node.transfers;
  for (const dump::Item& item : node.items) {
    const std::string& suffix = item.form->suffix;
    const bool names_peer = suffix == ".input.1" || suffix == (sends ? ".input.dst" : ".input.src");
    if (const auto peer = names_peer ? parse_integer(item.text) : std::nullopt) return {{sends, *peer}};
  }
  return {};
}

/// Returns a text such as "[0,1]", or an empty one for the default group.
std::string_view group_of(const Node& node) {
  for (const dump::Item& item : node.items) {
    if (item.form->kind == dump::ItemKind::kOther && item.text.starts_with('[')) return item.text;
  }
  return {};
}

std::optional<std::vector<std::int64_t>> others_in(std::string_view group, std::int64_t rank) {
  if (group.empty()) return std::nullopt;
  std::vector<std::int64_t> others;
  for (const std::string_view member : split(group.substr(1, group.size() - 2), ',')) {
    if (const auto number = parse_integer(member); number && *number != rank) others.push_back(*number);
  }
  return others;
}

}  // namespace

std::vector<Communication> find_communications(const ModuleTree& tree, std::int64_t rank) {
  std::vector<Communication> found;
  std::map<std::string, std::size_t> seen;
  const auto numbered = [&](const std::string& kind) { return fmt::format("{} #{}", kind, seen[kind]++); };
  for (const NodeId id : tree.dump_order) {
    const Node& node = tree[id];
    if (!node.name.starts_with("Distributed") || node.parts.pass != dump::Pass::kForward) continue;
    const std::vector<dump::Transfer> transfers = transfers_of(node);
    for (const auto& [sends, peer] : transfers) {
      found.push_back({id, numbered(fmt::format("{} to {}", sends ? rank : peer, sends ? peer : rank)),
                       std::vector{peer}});
    }
    if (!transfers.empty() || contains(node.parts.class_name, "send") ||
        contains(node.parts.class_name, "recv"))
      continue;
    const std::string_view group = group_of(node);
    found.push_back(
        {id, numbered(fmt::format("{}{}", node.parts.class_name, group)), others_in(group, rank)});
  }
  return found;
}

}  // namespace ascendtool::mapping
