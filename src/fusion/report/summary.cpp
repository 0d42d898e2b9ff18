#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text/text.h"
#include "fusion/report/facts.h"
#include "fusion/report/outputs.h"
#include "fusion/report/wording.h"

namespace ascendtool::fusion::report {
namespace {

constexpr std::size_t kIndent = 2;

std::string names_text(const Advice& advice, std::size_t graph, const Positions& operators,
                       std::string_view separator = ", ") {
  const std::string names = fmt::format("{}", fmt::join(advice.names(graph, operators), separator));
  return graph == 0 ? names : fmt::format("{} (in {})", names, advice.graphs[graph].flow.name);
}

void show_rest(std::size_t count, std::size_t max_rows, std::string_view noun, Screen& screen) {
  if (count > max_rows)
    screen.line(fmt::format("  and {}; --top all lists them", count_of(count - max_rows, noun)),
                Tone::kFaint);
}

void show_totals(const Advice& advice, Totals totals, std::size_t max_rows, Screen& screen) {
  screen.gap();
  for (const Total& total : totals.first(std::min(totals.size(), max_rows))) {
    screen.line(total_text(total), Tone::kStrong);
    for (const std::string& step : next_steps(total, advice.facts))
      screen.paragraph(step, Tone::kPlain, kIndent);
  }
  show_rest(totals.size(), max_rows, "more pattern", screen);
}

void show_ranking(const Advice& advice, std::size_t max_rows, Screen& screen) {
  const bool has_times = !advice.request.profile_path.empty();
  const auto row = [&](TableRow cells) {
    if (!has_times) cells.erase(cells.begin() + 2, cells.begin() + 4);
    return cells;
  };
  std::vector<TableRow> rows;
  for (const Recommendation& recommendation :
       std::span(advice.recommendations).first(std::min(advice.recommendations.size(), max_rows))) {
    rows.push_back(row({std::to_string(rows.size() + 1), types_text(recommendation.types),
                        time_text(recommendation.gain.saved_us), time_text(recommendation.gain.time_us),
                        bytes_text(recommendation.gain.saved_bytes),
                        names_text(advice, recommendation.graph, recommendation.group.members)}));
  }
  screen.gap();
  screen.table(row({"rank", "types", "time saved", "group time", "traffic saved", "operators"}), rows,
               has_times ? "rlrrrl" : "rlrl");
  show_rest(advice.recommendations.size(), max_rows, "more group", screen);
}

void show_blocked(const Advice& advice, std::size_t max_rows, Screen& screen) {
  std::map<BlockReason, std::pair<std::size_t, std::vector<TableRow>>> by_reason;
  for (std::size_t graph = 0; graph < advice.graphs.size(); ++graph) {
    for (const BlockedEdge& edge : advice.graphs[graph].blocked) {
      auto& [count, rows] = by_reason[edge.reason];
      if (++count <= max_rows)
        rows.push_back({"-", names_text(advice, graph, {edge.producer, edge.consumer}, " -> ")});
    }
  }
  for (const auto& [reason, edges] : by_reason) {
    screen.gap();
    screen.line(fmt::format("{} blocked: {}", count_of(edges.first, "edge"), explain(reason).title),
                Tone::kStrong);
    screen.paragraph(explain(reason).text, Tone::kPlain, kIndent);
    screen.table({}, edges.second, "ll");
    show_rest(edges.first, max_rows, "more edge", screen);
  }
}

/// Within each kind, the slowest findings come first if their times are known.
void show_findings(const Advice& advice, std::size_t max_rows, Screen& screen) {
  std::map<FindingKind, std::multimap<std::optional<double>, std::string, std::greater<>>> places;
  for (std::size_t graph = 0; graph < advice.graphs.size(); ++graph) {
    for (const Finding& finding : advice.graphs[graph].findings) {
      const auto timing = advice.timings.of(*advice.graphs[graph].flow.nodes[finding.operators.front()].op);
      std::optional<double> time_us;
      if (timing && finding.operators.size() == 1) time_us = timing->duration_us;
      places[finding.kind].emplace(time_us, names_text(advice, graph, finding.operators));
    }
  }
  for (const auto& [kind, texts] : places) {
    screen.gap();
    screen.line(fmt::format("{} x {}", texts.size(), explain(kind).title), Tone::kCaution);
    screen.paragraph(explain(kind).text, Tone::kPlain, kIndent);
    std::vector<TableRow> rows;
    for (const auto& [time_us, text] : texts) {
      if (rows.size() < max_rows) rows.push_back({time_text(time_us), text});
    }
    screen.table({}, rows, "rl");
    show_rest(texts.size(), max_rows, "more finding", screen);
  }
}

}  // namespace

void show_advice(const Advice& advice, Totals totals, std::size_t max_rows, Screen& screen) {
  screen.line(fmt::format("{}: {}", advice.request.model_path, origin_text(advice.facts)), Tone::kFaint);
  screen.line(size_text(advice.facts), Tone::kFaint);
  screen.gap();
  screen.paragraph(headline(advice, totals), totals.empty() ? Tone::kGood : Tone::kCaution);
  if (!totals.empty()) {
    show_totals(advice, totals, max_rows, screen);
    show_ranking(advice, max_rows, screen);
    screen.gap();
  }
  for (const std::string& caveat : caveats(advice)) screen.paragraph(caveat, Tone::kFaint);
  show_blocked(advice, max_rows, screen);
  show_findings(advice, max_rows, screen);
}

}  // namespace ascendtool::fusion::report
