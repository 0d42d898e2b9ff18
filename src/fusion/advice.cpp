#include "fusion/advice.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/parallel/workers.h"
#include "base/stable_sort.h"
#include "base/text/text.h"
#include "fusion/input_paths.h"

namespace ascendtool::fusion {
namespace {

std::vector<std::string_view> passes_that_tried(const Dataflow& flow, const Positions& members) {
  std::vector<std::string_view> passes;
  for (const Position member : members)
    std::ranges::copy(failed_passes(*flow.nodes[member].op), std::back_inserter(passes));
  std::ranges::sort(passes);
  passes.erase(std::unique(passes.begin(), passes.end()), passes.end());
  return passes;
}

Recommendation recommend(std::size_t graph, const Dataflow& flow, Group group, const Timings& timings) {
  Recommendation recommendation{.graph = graph,
                                .gain = gain_of(flow, group.members, timings),
                                .tried_by = passes_that_tried(flow, group.members),
                                .known_pass = known_pass_for(flow, group.members)};
  for (const Position member : group.members) {
    recommendation.names.emplace_back(flow.nodes[member].op->name);
    recommendation.types.emplace_back(flow.nodes[member].op->type);
  }
  recommendation.group = std::move(group);
  return recommendation;
}

void add_recommendations(const Dataflow& flow, std::vector<Group> groups, Advice& advice, Workers& workers) {
  const std::size_t first = advice.recommendations.size();
  advice.recommendations.resize(first + groups.size());
  for_each_small(workers, groups.size(), [&](std::size_t i) {
    advice.recommendations[first + i] =
        recommend(advice.graphs.size(), flow, std::move(groups[i]), advice.timings);
  });
}

void add_graph(Dataflow flow, const Rules& rules, Advice& advice, Workers& workers) {
  AnalysedGraph graph{std::move(flow)};
  workers.for_each(2, [&](std::size_t task) {
    if (task == 0) {
      Grouping grouping = find_groups(graph.flow, rules);
      graph.blocked = std::move(grouping.blocked);
      add_recommendations(graph.flow, std::move(grouping.groups), advice, workers);
    } else if (rules.uses_builtin) {
      graph.findings = find_findings(graph.flow, advice.timings);
    }
  });
  advice.graphs.push_back(std::move(graph));
}

bool ranks_before(const Recommendation& a, const Recommendation& b) {
  if (is_greater(a.gain, b.gain) || is_greater(b.gain, a.gain)) return is_greater(a.gain, b.gain);
  return std::tie(a.graph, a.group.members.front()) < std::tie(b.graph, b.group.members.front());
}

/// A mistyped operator type is not an error, so this hint explains why its pattern matches nothing.
std::string absent_type_hint(const Pattern& pattern, const ModelFacts& facts) {
  std::vector<std::string> words = class_names();
  for (const auto& [type, count] : facts.types) words.push_back(type);
  for (const PatternNode& node : pattern.nodes) {
    const auto is_present = [&](const std::string& type) { return facts.types.contains(type); };
    if (node.classes.empty() && std::ranges::none_of(node.types, is_present))
      return fmt::format(": the model has no {}{}", join(node.types, " or "),
                         suggest_nearest(node.types.front(), words));
  }
  return "";
}

/// The pipe ratios are optional and are used only for slow operators, so we warn only if there is a slow one.
void warn_of_missing_ratios(Advice& advice) {
  const Timings& timings = advice.timings;
  const auto is_slow = [](const auto& entry) { return entry.second.duration_us >= kSlowOperatorUs; };
  if (!advice.uses_builtin || std::ranges::none_of(timings.by_name, is_slow)) return;
  const std::string& path = advice.request.profile_path;
  if (!timings.has_ratios) {
    advice.warnings.push_back(path +
                              ": has no pipe ratios such as mac_ratio, so what bounds a slow operator is not "
                              "reported; `msprof --aic-metrics=PipeUtilization` records them");
  } else if (!timings.missing_ratios.empty()) {
    advice.warnings.push_back(
        fmt::format("{}: has no column {}, so what bounds a slow operator may be misjudged", path,
                    fmt::join(timings.missing_ratios, " or ")));
  }
}

void warn_of_empty_rules(const Rules& rules, Advice& advice) {
  const std::string& path = advice.request.patterns_path;
  if (path.empty() || !rules.patterns.empty() || (rules.uses_builtin && !rules.classes.empty())) return;
  advice.warnings.push_back(fmt::format("{}: has no {}; `ascendtool advise --help` has an example", path,
                                        rules.uses_builtin
                                            ? "patterns and no classes, and so changes nothing"
                                            : "patterns, so with `builtin: false` nothing can be found"));
}

/// One file may serve many models, so we warn of an absent type only if it looks like a typing mistake.
void warn_of_mistyped_classes(const Rules& rules, Advice& advice) {
  for (const auto& [type, op_class] : rules.classes) {
    if (advice.facts.types.contains(type)) continue;
    std::vector<std::string> others;
    for (const auto& [other, count] : advice.facts.types) {
      if (!rules.classes.contains(other)) others.push_back(other);
    }
    if (const std::string hint = suggest_nearest(type, others); !hint.empty())
      advice.warnings.push_back(
          fmt::format("{}: classes: the model has no {}{}", advice.request.patterns_path, type, hint));
  }
}

void warn_of_unmatched_patterns(const Rules& rules, Advice& advice) {
  for (const Pattern& pattern : rules.patterns) {
    const auto is_match = [&](const Recommendation& recommendation) {
      return recommendation.group.is_user_defined && recommendation.group.pattern == pattern.name;
    };
    if (std::ranges::any_of(advice.recommendations, is_match)) continue;
    advice.warnings.push_back(fmt::format("{}: the pattern {} matches nothing{}", pattern.location,
                                          pattern.name, absent_type_hint(pattern, advice.facts)));
  }
}

void add_to_total(const Advice& advice, std::size_t rank, Total& total) {
  const Recommendation& recommendation = advice.recommendations[rank];
  total.ranks.push_back(rank);
  total.gain += recommendation.gain;
  total.with_bytes += recommendation.gain.saved_bytes ? 1 : 0;
  total.with_time += recommendation.gain.saved_us ? 1 : 0;
  total.tried += recommendation.tried_by.empty() ? 0 : 1;
  total.tried_by.insert(recommendation.tried_by.begin(), recommendation.tried_by.end());
  if (recommendation.group.is_user_defined) total.user_patterns.insert(recommendation.group.pattern);
  if (recommendation.known_pass != nullptr) ++total.known_passes[recommendation.known_pass];
}

}  // namespace

std::vector<std::string_view> Advice::names(std::size_t graph, const Positions& operators) const {
  std::vector<std::string_view> found;
  found.reserve(operators.size());
  for (const Position op : operators) found.emplace_back(graphs[graph].flow.nodes[op].op->name);
  return found;
}

Advice advise(const Request& request, Job& job) {
  refuse_folder_as_patterns(request.patterns_path);
  const Rules rules = request.patterns_path.empty() ? Rules() : read_rules(request.patterns_path);
  refuse_folder_as_model(request.model_path);
  const model::AttributeKeys keys =
      request.keeps_original_names ? attribute_keys() : essential_attribute_keys();
  Advice advice{
      .request = request,
      .model = std::make_unique<model::Model>(model::read_model(request.model_path, keys, job.workers))};
  advice.uses_builtin = rules.uses_builtin;
  if (!request.profile_path.empty()) advice.timings = read_timings(request.profile_path, *advice.model, job);
  job.workers.for_each(2, [&](std::size_t task) {
    if (task == 0) {
      for (const model::Graph& graph : advice.model->graphs)
        add_graph(build_dataflow(graph, rules.classes, request.model_path, job.workers), rules, advice,
                  job.workers);
    } else {
      advice.facts = facts_of(*advice.model);
    }
  });
  std::ranges::sort(advice.recommendations, ranks_before);
  advice.warnings = advice.timings.warnings;
  warn_of_missing_ratios(advice);
  warn_of_empty_rules(rules, advice);
  warn_of_mistyped_classes(rules, advice);
  warn_of_unmatched_patterns(rules, advice);
  for (const std::string& warning : advice.warnings) job.warn(warning);
  return advice;
}

std::vector<Total> totals_of(const Advice& advice) {
  std::vector<Total> totals;
  std::map<std::vector<std::string_view>, std::size_t> by_types;
  for (std::size_t rank = 0; rank < advice.recommendations.size(); ++rank) {
    const auto [known, is_new] = by_types.try_emplace(advice.recommendations[rank].types, totals.size());
    if (is_new) totals.push_back({.types = known->first});
    add_to_total(advice, rank, totals[known->second]);
  }
  sort_stably(totals, is_greater, &Total::gain);
  return totals;
}

}  // namespace ascendtool::fusion
