#include <fmt/ranges.h>

#include "accuracy/report/operators/answer.h"
#include "accuracy/report/operators/element_files.h"
#include "accuracy/report/operators/summary.h"
#include "accuracy/report/operators/tables.h"
#include "base/text/number_text.h"

namespace ascendtool::report {
namespace {

void show_top(std::string_view kind, const std::vector<metrics::ElementPair>& elements,
              const compare::ElementListing& listing, Screen& screen) {
  std::vector<TableRow> rows;
  rows.reserve(elements.size());
  for (const metrics::ElementPair& element : elements) {
    rows.push_back({std::to_string(element.index),
                    fmt::format("{}", fmt::join(coordinates_of(element.index, listing.grid), " ")),
                    fixed6(element.target), fixed6(element.golden), error_text(element.absolute_error()),
                    error_text(element.relative_error())});
  }
  screen.gap();
  screen.line(fmt::format("Largest {} errors:", kind), Tone::kStrong);
  screen.table({"index", listing.axes, "mine", "golden", "absolute", "relative"}, rows, "rlrrrr");
}

}  // namespace

void show_single_tensor(const compare::Run& run, Screen& screen) {
  const compare::Result& result = run.leading_result();
  const compare::Row& row = result.rows.front();
  const Answer answer = answer_of(result);
  screen.line(answer.headline, answer.tone);
  std::vector<TableRow> facts{
      {"Mine", fmt::format("{} ({})", row.target_path, traits(row.target_type).name)},
      {"Golden", fmt::format("{} ({})", row.golden_path, traits(row.golden_type).name)},
      {"Shape", shape_text(row.shape)}};
  if (run.detects_overflow) facts.push_back({"OverFlow", overflow_text(row)});
  for (const compare::Column& column : run.columns.shown()) facts.push_back({column.name, column.text(row)});
  if (!row.note.empty()) facts.push_back({"Note", row.note});
  screen.table({}, facts, "ll");
  if (!run.elements) return;
  show_top("absolute", run.elements->top_absolute, *run.elements, screen);
  show_top("relative", run.elements->top_relative, *run.elements, screen);
}

}  // namespace ascendtool::report
