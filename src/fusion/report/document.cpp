#include <utility>

#include "base/report/json_text.h"
#include "fusion/report/facts.h"
#include "fusion/report/outputs.h"
#include "fusion/report/wording.h"

namespace ascendtool::fusion::report {
namespace {

Json total_json(const Total& total, const Advice& advice) {
  return {{"types", total.types},
          {"count", total.ranks.size()},
          {"saved_bytes", value_or_null(total.gain.saved_bytes)},
          {"time_us", value_or_null(total.gain.time_us)},
          {"saved_us", value_or_null(total.gain.saved_us)},
          {"advice", next_steps(total, advice.facts)}};
}

/// Writes a JSON list with one object on each line. It builds the text directly, as there can be a million
/// rows.
class RowList {
 public:
  RowList(std::string_view key, std::string& out) : out_(out) { out_ += fmt::format(",\n  \"{}\": [", key); }

  void start_row(const AnalysedGraph& graph) {
    out_ += std::exchange(is_empty_, false) ? "\n    {\"graph\": " : "},\n    {\"graph\": ";
    append_json_string(graph.flow.name, out_);
  }
  void add(std::string_view key, std::string_view text) { append_json_string(text, start_member(key)); }
  void add(std::string_view key, const std::vector<std::string_view>& texts) {
    start_member(key) += '[';
    for (const std::string_view& text : texts)
      append_json_string(text, out_.append(&text == texts.data() ? "" : ", "));
    out_ += ']';
  }
  template <class Number>
  void add(std::string_view key, const std::optional<Number>& number) {
    start_member(key) += number ? fmt::format("{}", *number) : "null";
  }
  void finish() { out_ += is_empty_ ? "]" : "}\n  ]"; }

 private:
  std::string& start_member(std::string_view key) { return out_.append(", \"").append(key).append("\": "); }

  std::string& out_;
  bool is_empty_ = true;
};

void append_recommendations(const Advice& advice, std::string& out) {
  RowList rows("recommendations", out);
  for (const Recommendation& recommendation : advice.recommendations) {
    rows.start_row(advice.graphs[recommendation.graph]);
    rows.add("pattern", recommendation.group.pattern);
    rows.add("operators", recommendation.names);
    rows.add("types", recommendation.types);
    rows.add("saved_bytes", recommendation.gain.saved_bytes);
    rows.add("time_us", recommendation.gain.time_us);
    rows.add("saved_us", recommendation.gain.saved_us);
    rows.add("tried_by", recommendation.tried_by);
  }
  rows.finish();
}

void append_blocked(const Advice& advice, std::string& out) {
  RowList rows("blocked", out);
  for (const AnalysedGraph& graph : advice.graphs) {
    for (const BlockedEdge& edge : graph.blocked) {
      rows.start_row(graph);
      rows.add("producer", graph.flow.nodes[edge.producer].op->name);
      rows.add("consumer", graph.flow.nodes[edge.consumer].op->name);
      rows.add("reason", explain(edge.reason).word);
    }
  }
  rows.finish();
}

void append_findings(const Advice& advice, std::string& out) {
  RowList rows("findings", out);
  for (std::size_t graph = 0; graph < advice.graphs.size(); ++graph) {
    for (const Finding& finding : advice.graphs[graph].findings) {
      rows.start_row(advice.graphs[graph]);
      rows.add("kind", explain(finding.kind).word);
      rows.add("operators", advice.names(graph, finding.operators));
    }
  }
  rows.finish();
}

}  // namespace

std::string advice_json(const Advice& advice, Totals totals) {
  constexpr std::string_view kEnd = "\n}\n";
  std::string out = json_document(
      {{"model", facts_json(advice.facts)},
       {"totals", list_of(totals, [&](const auto& total) { return total_json(total, advice); })},
       {"caveats", caveats(advice)},
       {"warnings", advice.warnings},
       {"unreadable", paths_of(advice.timings.unreadable)}});
  out.resize(out.size() - kEnd.size());
  append_recommendations(advice, out);
  append_blocked(advice, out);
  append_findings(advice, out);
  out += kEnd;
  return out;
}

}  // namespace ascendtool::fusion::report
