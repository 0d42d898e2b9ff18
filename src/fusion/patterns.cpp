#include "fusion/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/formats/yaml.h"
#include "base/text/text.h"

namespace ascendtool::fusion {
namespace {

/// The matcher recurses once for each node. The compiler itself fuses at most 28 operators.
constexpr std::size_t kMaxNodes = 256;

bool read_boolean(const YamlValue& value) {
  const std::string text = value.text();
  const auto is_text = [&](std::string_view word) { return equal_ignoring_case(text, word); };
  if (is_text("true") || is_text("yes") || is_text("on")) return true;
  if (is_text("false") || is_text("no") || is_text("off")) return false;
  value.fail(fmt::format("builtin is {}; expected true or false", text));
}

OperatorClass read_class(const std::string& type, const YamlValue& value) {
  if (value.is_null() || value.is_list() || value.is_map())
    value.fail(fmt::format("{} needs one class of {}", type, join(class_names(), ", ")));
  const std::string text = value.text();
  for (const std::string& name : class_names()) {
    if (equal_ignoring_case(text, name)) return *class_by_name(name);
  }
  value.fail(fmt::format("unknown class {}; the classes are {}", text, join(class_names(), ", ")));
}

PatternNode read_node(const YamlValue& value) {
  PatternNode node;
  for (const YamlValue& alternative : value.items()) {
    if (const std::optional<OperatorClass> op_class = class_by_name(alternative.text())) {
      node.classes.push_back(*op_class);
    } else {
      node.types.push_back(alternative.text());
    }
  }
  if (node.types.empty() && node.classes.empty())
    value.fail("a node needs a type, a class, or a list of them");
  return node;
}

void read_chain(const YamlValue& chain, Pattern& pattern) {
  for (const YamlValue& node : chain.items()) {
    if (!pattern.nodes.empty()) pattern.edges.push_back({pattern.nodes.size() - 1, pattern.nodes.size()});
    pattern.nodes.push_back(read_node(node));
  }
}

PatternEdge read_edge(const YamlValue& edge, const std::vector<std::string>& names) {
  const std::vector<YamlValue> ends = edge.items();
  if (ends.size() != 2) edge.fail("an edge is a pair of nodes, as in `edges: [[from, to]]`");
  const auto node_at = [&](const YamlValue& end) -> std::size_t {
    const auto name = std::ranges::find(names, end.text());
    if (name == names.end())
      end.fail(fmt::format("the node {} is not declared{}", end.text(), suggest_nearest(end.text(), names)));
    return name - names.begin();
  };
  return {node_at(ends[0]), node_at(ends[1])};
}

bool is_connected(const Pattern& pattern) {
  std::vector<std::size_t> parts(pattern.nodes.size());
  std::iota(parts.begin(), parts.end(), 0);
  for (const PatternEdge& edge : pattern.edges) {
    const std::size_t absorbed = parts[edge.to];
    const std::size_t kept = parts[edge.from];
    std::ranges::replace(parts, absorbed, kept);
  }
  return std::ranges::count(parts, parts.front()) == std::ssize(parts);
}

Pattern read_pattern(const YamlValue& value) {
  const auto fields = value.fields({"name", "chain", "nodes", "edges"});
  if (!fields.contains("name") || fields.at("name").is_null()) value.fail("a pattern needs a name");
  Pattern pattern{.name = fields.at("name").text(), .location = value.place()};
  const auto refuse = [&](std::string_view cause) {
    value.fail(fmt::format("the pattern {} {}", pattern.name, cause));
  };
  if (fields.contains("chain") && fields.size() > 2) refuse("has a chain, and so may have no nodes or edges");
  if (fields.contains("chain")) read_chain(fields.at("chain"), pattern);
  std::vector<std::string> names;
  if (fields.contains("nodes")) {
    for (const auto& [name, node] : fields.at("nodes").entries()) {
      names.push_back(name);
      pattern.nodes.push_back(read_node(node));
    }
  }
  if (pattern.nodes.size() > kMaxNodes) refuse(fmt::format("has more than the limit of {} nodes", kMaxNodes));
  if (fields.contains("edges")) {
    for (const YamlValue& edge : fields.at("edges").items()) pattern.edges.push_back(read_edge(edge, names));
  }
  if (pattern.nodes.size() < 2) refuse("needs two or more nodes, in `chain` or `nodes`");
  if (!is_connected(pattern)) refuse("is not connected: its edges must join all its nodes");
  return pattern;
}

}  // namespace

Rules read_rules(const std::string& path) {
  Rules rules;
  for (const auto& [key, value] : YamlValue::read(path).fields({"builtin", "classes", "patterns"})) {
    if (key == "builtin") {
      rules.uses_builtin = read_boolean(value);
    } else if (key == "classes") {
      for (const auto& [type, op_class] : value.entries()) rules.classes[type] = read_class(type, op_class);
    } else {
      for (const YamlValue& pattern : value.items()) rules.patterns.push_back(read_pattern(pattern));
    }
  }
  return rules;
}

}  // namespace ascendtool::fusion
