#include <fmt/core.h>

#include <algorithm>

#include "base/report/json_text.h"
#include "base/text/text.h"
#include "fusion/known_passes.h"
#include "fusion/report/outputs.h"

namespace ascendtool::fusion::report {
namespace {

std::span<const PassCount> missed_passes(const PassRecord& record) {
  return {record.passes.begin(),
          std::ranges::find_if(record.passes, [](const PassCount& pass) { return pass.missed() <= 0; })};
}

std::string_view stage_of(const PassCount& pass) { return pass.is_buffer_fusion ? "ub" : "graph"; }

Json pass_count_json(const PassCount& pass) {
  return {{"name", pass.name},
          {"stage", stage_of(pass)},
          {"graph", text_or_null(pass.graph)},
          {"matched", pass.matched},
          {"applied", pass.applied},
          {"limits", text_or_null(std::string(limits_of_pass(pass.name)))}};
}

}  // namespace

void show_pass_record(const PassRecord& record, std::size_t max_rows, Screen& screen) {
  const std::span<const PassCount> missed = missed_passes(record);
  screen.line(fmt::format("This is the compiler's record of its fusion passes, for {}.",
                          count_of(record.graphs, "graph")));
  screen.line(
      fmt::format("{} of {} matched more often than they took effect.", missed.size(), record.passes.size()),
      missed.empty() ? Tone::kGood : Tone::kStrong);
  std::vector<TableRow> rows;
  for (const PassCount& pass : missed.first(std::min(missed.size(), max_rows)))
    rows.push_back({pass.name, std::string(stage_of(pass)), pass.graph,
                    fmt::format("{} of {}", pass.applied, pass.matched),
                    std::string(limits_of_pass(pass.name))});
  if (!rows.empty()) {
    screen.gap();
    screen.table({"pass", "stage", "graph", "took effect", ""}, rows, "lllrl");
  }
  if (missed.size() > rows.size())
    screen.line(fmt::format("  and {} more; --top all shows them", missed.size() - rows.size()),
                Tone::kFaint);
  screen.gap();
  screen.paragraph(
      "A pass often has a good reason to leave a match alone, and this file names no operators. To see "
      "which stayed unfused and what that costs, run `ascendtool advise` on the .om file.");
}

std::string pass_record_json(const PassRecord& record) {
  return json_document({{"format", "fusion_result"},
                        {"graphs", record.graphs},
                        {"missed", list_of(missed_passes(record), pass_count_json)},
                        {"passes", list_of(record.passes, pass_count_json)}});
}

}  // namespace ascendtool::fusion::report
