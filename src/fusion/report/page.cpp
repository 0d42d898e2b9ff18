// This file writes the advice page. The types of its data are in src/web/advice/data.ts.

#include <fmt/ranges.h>

#include "base/report/json_text.h"
#include "base/report/markup.h"
#include "fusion/report/outputs.h"
#include "fusion/report/wording.h"
#include "model/data_types.h"

namespace ascendtool::embedded {
std::string_view advice_html();
}

namespace ascendtool::fusion::report {
namespace {

constexpr std::string_view kListingPlaceholder = "__ASCENDTOOL_TEXT__";
/// The letters are indexed by OperatorClass.
constexpr std::string_view kClassLetters = "ceqrpmox";

char class_letter(const Node& node) {
  if (node.is_constant) return 'k';
  return node.is_on_ai_cpu ? 'a' : kClassLetters[static_cast<std::size_t>(node.op_class)];
}

Json origins_json(const Node& node) {
  std::vector<std::string_view> origins;
  for (const std::string& name : original_names(*node.op)) {
    if (!name.empty()) origins.emplace_back(name);
  }
  if (origins.size() == 1 && origins.front() == node.op->name) origins.clear();
  return origins;
}

std::string operators_json(const std::vector<Node>& nodes, const Timings& timings) {
  std::string classes;
  std::string fused;
  std::vector<std::array<std::int64_t, 3>> edges;
  for (const Node& node : nodes) {
    classes += class_letter(node);
    fused += node.is_fused ? 'f' : '-';
    for (const Edge& edge : node.incoming)
      edges.push_back({edge.producer, edge.is_data() ? edge.output : -1, edge.consumer});
  }
  const auto time_us = [&](const Node& node) {
    const std::optional<Timing> timing = timings.of(*node.op);
    return timing ? Json(timing->duration_us) : Json();
  };
  const auto column = [&](const auto& describe) { return page_json(list_of(nodes, describe)); };
  return fmt::format(
      R"({{"classes":"{}","fused":"{}","names":{},"types":{},"outputs":{},"origins":{},"timesUs":{},"edges":{}}})",
      classes, fused, column([](const Node& node) { return node.op->name; }),
      column([](const Node& node) { return node.op->type; }),
      column([](const Node& node) { return list_of(node.op->outputs, model::describe); }),
      column(origins_json), column(time_us), page_json(edges));
}

Json model_json(const ModelFacts& facts) {
  return {{"format", model::format_title(facts.format)},
          {"socVersion", text_or_null(facts.soc_version)},
          {"atcVersion", text_or_null(facts.atc_version)},
          {"operators", facts.operators},
          {"edges", facts.edges},
          {"fusedOperators", facts.fused_operators}};
}

Json page_total_json(const Total& total, const Advice& advice) {
  return {{"types", total.types},
          {"count", total.ranks.size()},
          {"savedBytes", value_or_null(total.gain.saved_bytes)},
          {"savedUs", value_or_null(total.gain.saved_us)},
          {"withBytes", total.with_bytes},
          {"withTime", total.with_time},
          {"advice", next_steps(total, advice.facts)}};
}

Json recommendations_json(const Advice& advice, Totals totals) {
  Json::array_t list(advice.recommendations.size());
  for (std::size_t total = 0; total < totals.size(); ++total) {
    for (const std::size_t rank : totals[total].ranks) {
      const Recommendation& recommendation = advice.recommendations[rank];
      list[rank] = {{"total", total},
                    {"graph", recommendation.graph},
                    {"pattern", recommendation.group.pattern},
                    {"operators", recommendation.group.members},
                    {"savedBytes", value_or_null(recommendation.gain.saved_bytes)},
                    {"timeUs", value_or_null(recommendation.gain.time_us)},
                    {"savedUs", value_or_null(recommendation.gain.saved_us)},
                    {"triedBy", recommendation.tried_by}};
    }
  }
  return list;
}

Json explanations_json(std::span<const Explanation> explanations) {
  Json json;
  for (const Explanation& explanation : explanations)
    json[std::string(explanation.word)] = {{"title", explanation.title}, {"text", explanation.text}};
  return json;
}

Json overview_json(const Advice& advice, Totals totals) {
  std::vector<std::string> warnings = advice.warnings;
  for (const FileError& error : advice.timings.unreadable) warnings.emplace_back(error.what());
  return {{"version", ASCENDTOOL_VERSION},
          {"modelPath", advice.request.model_path},
          {"profilePath", text_or_null(advice.request.profile_path)},
          {"model", model_json(advice.facts)},
          {"headline", headline(advice, totals)},
          {"caveats", caveats(advice)},
          {"warnings", warnings},
          {"reasons", explanations_json(block_reasons())},
          {"kinds", explanations_json(finding_kinds())},
          {"totals", list_of(totals, [&](const Total& total) { return page_total_json(total, advice); })},
          {"recommendations", recommendations_json(advice, totals)},
          {"blocked", Json::array()},
          {"findings", Json::array()},
          {"graphs", Json::array()}};
}

std::string row_html(const Advice& advice, std::size_t rank) {
  const Recommendation& recommendation = advice.recommendations[rank];
  std::vector<std::string> names;
  names.reserve(recommendation.names.size());
  for (const std::string_view name : recommendation.names) names.push_back(escape_markup(name));
  const std::string time_cell =
      advice.request.profile_path.empty()
          ? ""
          : fmt::format(R"(<td class="number">{}</td>)", time_text(recommendation.gain.saved_us));
  return fmt::format(
      R"(<tr><td class="number">{}</td>{}<td class="number">{}</td><td>{}</td><td>{}</td></tr>)"
      "\n",
      rank + 1, time_cell, bytes_text(recommendation.gain.saved_bytes),
      escape_markup(advice.graphs[recommendation.graph].flow.name), fmt::join(names, "<br>"));
}

/// Lists every recommendation as plain HTML, which is readable without JavaScript.
std::string listing_html(const Advice& advice, Totals totals) {
  const std::string header = fmt::format(
      R"(<thead><tr><th class="number">Rank</th>{}<th class="number">Traffic saved (estimate)</th>)"
      "<th>Graph</th><th>Operators</th></tr></thead>",
      advice.request.profile_path.empty() ? "" : R"(<th class="number">Time saved (estimate)</th>)");
  std::string html =
      fmt::format("<section id=\"listing\"><h2>{}</h2>\n", escape_markup(headline(advice, totals)));
  for (const std::string& caveat : caveats(advice)) html += "<p>" + escape_markup(caveat) + "</p>\n";
  for (const Total& total : totals) {
    html += fmt::format("<details><summary>{}</summary><table>{}<tbody>\n", escape_markup(total_text(total)),
                        header);
    for (const std::size_t rank : total.ranks) html += row_html(advice, rank);
    html += "</tbody></table></details>\n";
  }
  return html + "</section>";
}

}  // namespace

std::string advice_page(const Advice& advice, Totals totals, Workers& workers) {
  const std::vector<std::string> operators = workers.map(advice.graphs.size(), [&](std::size_t graph) {
    return packed(operators_json(advice.graphs[graph].flow.nodes, advice.timings));
  });
  Json data = overview_json(advice, totals);
  for (std::size_t index = 0; index < advice.graphs.size(); ++index) {
    const AnalysedGraph& graph = advice.graphs[index];
    data["graphs"].push_back({{"name", graph.flow.name}, {"operators", operators[index]}});
    for (const BlockedEdge& edge : graph.blocked) {
      data["blocked"].push_back({{"graph", index},
                                 {"producer", edge.producer},
                                 {"consumer", edge.consumer},
                                 {"reason", explain(edge.reason).word}});
    }
    for (const Finding& finding : graph.findings)
      data["findings"].push_back(
          {{"graph", index}, {"kind", explain(finding.kind).word}, {"operators", finding.operators}});
  }
  // The placeholder comes before the data in the page, so a name in the data cannot be mistaken for it.
  std::string page = page_with_data(embedded::advice_html(), data);
  return page.replace(page.find(kListingPlaceholder), kListingPlaceholder.size(),
                      listing_html(advice, totals));
}

}  // namespace ascendtool::fusion::report
