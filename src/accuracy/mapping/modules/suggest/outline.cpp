#include "accuracy/mapping/modules/suggest/outline.h"

#include <algorithm>
#include <cmath>

#include "accuracy/mapping/modules/suggest/experts.h"
#include "base/text/letter_case.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::Item;
using dump::ItemGroup;
using dump::Statistic;

/// A module's first few arguments and results say all that is needed.
constexpr std::size_t kMostTensors = 4;

std::optional<Spread> spread_of(const Item& item) {
  for (const Statistic statistic : dump::kAllStatistics) {
    if (!item[statistic] || item.is_non_finite(statistic)) return std::nullopt;
  }
  const auto value = [&](Statistic statistic) { return item[statistic].value_or(0); };
  return Spread{item.form->count, value(Statistic::kMax), value(Statistic::kMin), value(Statistic::kMean),
                value(Statistic::kNorm)};
}

TensorFacts facts_of(const Item& item) {
  TensorFacts facts{.count = item.form->count, .spread = spread_of(item)};
  const std::string_view shape = item.form->shape;
  for (const std::string_view text : split(shape.substr(1, shape.size() - 2), ',')) {
    facts.last_extent = parse_integer(text).value_or(1);
    if (facts.last_extent != 1) facts.extents.push_back(facts.last_extent);
  }
  std::ranges::sort(facts.extents);
  return facts;
}

std::string letters_of(std::string_view name) { return lower_case(replace_all(name, "_", "")); }

void add_word(std::string_view word, Sketch& sketch) {
  sketch.set(std::hash<std::string_view>()(word) % sketch.size());
}

void add_letter_pairs(std::string_view name, Sketch& sketch) {
  const std::string letters = "^" + letters_of(name) + "$";
  for (std::size_t i = 0; i + 1 < letters.size(); ++i)
    add_word(std::string_view(letters).substr(i, 2), sketch);
}

void add_parameters(double count, const TensorFacts& largest, const std::optional<Spread>& spread,
                    Module& module) {
  module.parameter_count += count;
  if (largest.count > module.largest_parameter.count) module.largest_parameter = largest;
  if (!spread) return;
  if (module.parameters) {
    module.parameters->merge(*spread);
  } else {
    module.parameters = spread;
  }
}

void describe_call(const ModuleTree& tree, const Node& call, Module& module) {
  for (const Item& item : call.items) {
    if (!item.form->is_tensor()) continue;
    const TensorFacts facts = facts_of(item);
    if (item.form->group == ItemGroup::kParameter) {
      const bool varies = facts.spread && facts.spread->max != facts.spread->min;
      add_parameters(facts.count, facts, varies ? facts.spread : std::nullopt, module);
      continue;
    }
    std::vector<TensorFacts>& tensors =
        item.form->group == ItemGroup::kInput ? module.inputs : module.outputs;
    if (tensors.size() < kMostTensors) tensors.push_back(facts);
  }
  for (const NodeId child : call.children) {
    if (tree[child].kind == NodeKind::kApi)
      add_word(letters_of(tree[child].parts.class_name), module.functions);
  }
  module.number = parse_integer(dump::last_field(module.path));
  add_letter_pairs(dump::last_field(module.path), module.name_parts);
  add_letter_pairs(module.class_name, module.name_parts);
}

struct Unnested {
  std::vector<Module> modules{1};  ///< the model, then the others in order of their first start
  std::unordered_map<std::string_view, std::size_t> by_path{{"", 0}};
};

Unnested list_modules(const ModuleTree& tree, const Scopes& scopes) {
  Unnested list;
  for (const NodeId id : tree.depth_first()) {
    const Node& node = tree[id];
    if (node.kind != NodeKind::kModule || node.parts.pass != dump::Pass::kForward || scopes.of(id).empty())
      continue;
    const auto [known, is_new] = list.by_path.try_emplace(scopes.of(id), list.modules.size());
    if (is_new)
      describe_call(tree, node,
                    list.modules.emplace_back(Module{scopes.of(id), std::string(node.parts.class_name)}));
    ++list.modules[known->second].calls;
  }
  return list;
}

std::vector<std::vector<std::size_t>> children_by_path(const Unnested& list) {
  std::vector<std::vector<std::size_t>> children(list.modules.size());
  for (std::size_t i = 1; i < list.modules.size(); ++i) {
    std::string_view outer = dump::without_last_fields(list.modules[i].path, 1);
    while (!list.by_path.contains(outer)) outer = dump::without_last_fields(outer, 1);
    children[list.by_path.at(outer)].push_back(i);
  }
  return children;
}

/// The two runs may have different numbers of micro steps.
void make_calls_relative(std::vector<Module>& modules) {
  std::vector<double> calls;
  calls.reserve(modules.size());
  for (const Module& module : modules) calls.push_back(module.calls);
  const auto middle = calls.begin() + std::ssize(calls) / 2;
  std::ranges::nth_element(calls, middle);
  for (Module& module : modules) module.calls /= std::max(*middle, 1.0);
}

void mark_endings(Outline& outline) {
  const Module* last_leaf = nullptr;
  for (Module& module : outline) {
    if (module.is_leaf()) {
      last_leaf = &module;
    } else if (last_leaf != nullptr && last_leaf->calls == module.calls) {
      module.ends_with_leaf = shares_tensor(module.outputs, last_leaf->outputs);
    }
  }
}

}  // namespace

void Spread::merge(const Spread& other) {
  mean = (mean * count + other.mean * other.count) / std::max(count + other.count, 1.0);
  count += other.count;
  max = std::max(max, other.max);
  min = std::min(min, other.min);
  norm = std::hypot(norm, other.norm);
}

std::optional<bool> shares_tensor(const std::vector<TensorFacts>& these,
                                  const std::vector<TensorFacts>& those) {
  if (these.empty() || those.empty() || !these.front().spread) return std::nullopt;
  return std::ranges::count(those, these.front().spread, &TensorFacts::spread) > 0;
}

Outline outline_of(const ModuleTree& tree, const Scopes& scopes) {
  Unnested list = list_modules(tree, scopes);
  make_calls_relative(list.modules);
  const std::vector<std::vector<std::size_t>> children = children_by_path(list);
  Outline outline;
  outline.reserve(list.modules.size());
  // Each is a module, and how many of its children are done.
  for (std::vector<std::pair<std::size_t, std::size_t>> open{{0, 0}}; !open.empty();) {
    const std::size_t module = open.back().first;
    if (const std::size_t next = open.back().second++; next < children[module].size()) {
      open.emplace_back(children[module][next], 0);
      continue;
    }
    open.pop_back();
    list.modules[module].depth = open.size();
    const Module& done = outline.emplace_back(std::move(list.modules[module]));
    if (open.empty()) break;
    Module& outer = list.modules[open.back().first];
    outer.size += done.size;
    add_parameters(done.parameter_count, done.largest_parameter, done.parameters, outer);
  }
  mark_endings(outline);
  mark_experts(outline);
  return outline;
}

}  // namespace ascendtool::mapping
