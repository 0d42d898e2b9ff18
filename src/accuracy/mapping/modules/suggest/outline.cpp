#include "accuracy/mapping/modules/suggest/outline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

struct Member {
  std::size_t position;
  std::int64_t number;
};

using List = std::vector<Member>;
/// A family is the lists with one name whose members have one class, such as the experts of every layer. The
/// key is the list's path.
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

/// Finds the experts, which are numbered modules of equal structure that receive different numbers of rows.
/// The routing depends on the values, so after a fault or with other weights an expert has other shapes, or
/// is not called at all. Marks the experts and their contents, and adds the parameters of idle experts to the
/// enclosing modules.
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

using dump::Item;
using dump::ItemGroup;
using dump::Statistic;

/// The first few arguments and results of a module are enough evidence.
constexpr std::size_t kMaxTensors = 4;

std::optional<ValueStatistics> statistics_of(const Item& item) {
  for (const Statistic statistic : dump::kAllStatistics) {
    if (!item[statistic] || item.is_non_finite(statistic)) return std::nullopt;
  }
  const auto value = [&](Statistic statistic) { return item[statistic].value_or(0); };
  return ValueStatistics{item.form->count, value(Statistic::kMax), value(Statistic::kMin),
                         value(Statistic::kMean), value(Statistic::kNorm)};
}

TensorFacts facts_of(const Item& item) {
  TensorFacts facts{.count = item.form->count, .statistics = statistics_of(item)};
  facts.extents = without_ones(item.form->extents);
  facts.last_extent = item.form->width();
  std::ranges::sort(facts.extents);
  return facts;
}

std::string letters_of(std::string_view name) { return lower_case(replace_all(name, "_", "")); }

void add_word(std::string_view word, WordSet& words) {
  words.set(std::hash<std::string_view>()(word) % words.size());
}

void add_letter_pairs(std::string_view name, WordSet& words) {
  const std::string letters = "^" + letters_of(name) + "$";
  for (std::size_t i = 0; i + 1 < letters.size(); ++i)
    add_word(std::string_view(letters).substr(i, 2), words);
}

void add_parameters(double count, const TensorFacts& largest,
                    const std::optional<ValueStatistics>& statistics, Module& module) {
  module.parameter_count += count;
  if (largest.count > module.largest_parameter.count) module.largest_parameter = largest;
  if (!statistics) return;
  if (module.parameters) {
    module.parameters->merge(*statistics);
  } else {
    module.parameters = statistics;
  }
}

void describe_call(const ModuleTree& tree, const Node& call, Module& module) {
  for (const Item& item : call.items) {
    if (!item.form->is_tensor()) continue;
    const TensorFacts facts = facts_of(item);
    if (item.form->group == ItemGroup::kParameter) {
      const bool varies = facts.statistics && facts.statistics->max != facts.statistics->min;
      add_parameters(facts.count, facts, varies ? facts.statistics : std::nullopt, module);
      continue;
    }
    std::vector<TensorFacts>& tensors =
        item.form->group == ItemGroup::kInput ? module.inputs : module.outputs;
    if (tensors.size() < kMaxTensors) tensors.push_back(facts);
  }
  for (const NodeId child : call.children) {
    if (tree[child].kind == NodeKind::kApi)
      add_word(letters_of(tree[child].parts.class_name), module.functions);
  }
  module.has_embedding = looks_up_rows(call);
  module.number = parse_integer(dump::last_field(module.path));
  add_letter_pairs(dump::last_field(module.path), module.name_parts);
  add_letter_pairs(module.class_name, module.name_parts);
}

struct FlatModules {
  std::vector<Module> modules{1};  ///< the model, then the others in order of their first start
  std::unordered_map<std::string_view, std::size_t> by_path{{"", 0}};
};

FlatModules list_modules(const ModuleTree& tree, const Scopes& scopes) {
  FlatModules list;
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

std::vector<std::vector<std::size_t>> children_by_path(const FlatModules& list) {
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

void ValueStatistics::merge(const ValueStatistics& other) {
  mean = (mean * count + other.mean * other.count) / std::max(count + other.count, 1.0);
  count += other.count;
  max = std::max(max, other.max);
  min = std::min(min, other.min);
  norm = std::hypot(norm, other.norm);
}

std::optional<bool> shares_tensor(const std::vector<TensorFacts>& these,
                                  const std::vector<TensorFacts>& those) {
  if (these.empty() || those.empty() || !these.front().statistics) return std::nullopt;
  return std::ranges::count(those, these.front().statistics, &TensorFacts::statistics) > 0;
}

Outline outline_of(const ModuleTree& tree, const Scopes& scopes) {
  FlatModules list = list_modules(tree, scopes);
  make_calls_relative(list.modules);
  const std::vector<std::vector<std::size_t>> children = children_by_path(list);
  Outline outline;
  outline.reserve(list.modules.size());
  // Each entry holds a module and the number of its children that are done.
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
    outer.has_embedding = outer.has_embedding || done.has_embedding;
    add_parameters(done.parameter_count, done.largest_parameter, done.parameters, outer);
  }
  mark_endings(outline);
  mark_experts(outline);
  return outline;
}

}  // namespace ascendtool::mapping
