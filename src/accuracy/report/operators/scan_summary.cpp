#include <algorithm>

#include "accuracy/report/operators/summary.h"
#include "base/text/text.h"

namespace ascendtool::report::operators {
namespace {

using compare::operators::ScannedOperator;
using compare::operators::ScannedTensor;
using mapping::Direction;

constexpr std::size_t kSourcesListed = 20;

/// The operator must have an abnormal tensor in that direction.
const ScannedTensor& first_abnormal(const ScannedOperator& op, Direction direction) {
  return *std::ranges::find_if(op.tensors, [&](const ScannedTensor& tensor) {
    return tensor.direction == direction && tensor.counts.any();
  });
}

void show_sources(const compare::operators::Scan& scan, const ScannedOperator& first, Screen& screen) {
  screen.line(fmt::format("Abnormal values start at {} ({}).", first.name, first.type), Tone::kBad);
  std::vector<TableRow> rows;
  for (const ScannedOperator& op : scan.operators) {
    if (!op.is_source) continue;
    const ScannedTensor& tensor = first_abnormal(op, Direction::kOutput);
    rows.push_back({op.tensor_name(tensor), op.type, std::string(traits(tensor.type).name),
                    compare::operators::describe_counts(tensor.counts)});
  }
  screen.gap();
  screen.line("Sources, whose inputs are normal and whose output is not:", Tone::kStrong);
  screen.table({}, std::span(rows).first(std::min(rows.size(), kSourcesListed)), "llll");
  if (rows.size() > kSourcesListed) screen.line(fmt::format("  and {} more", rows.size() - kSourcesListed));
  screen.line("An attention mask is a source in a healthy run too.");
}

void show_arrival(const compare::operators::Scan& scan, Screen& screen) {
  for (const ScannedOperator& op : scan.operators) {
    const Direction direction = op.has_abnormal(Direction::kInput) ? Direction::kInput : Direction::kOutput;
    if (!op.has_abnormal(direction)) continue;
    const ScannedTensor& tensor = first_abnormal(op, direction);
    screen.line(fmt::format("No dumped operator creates abnormal values: they arrive in {} ({}).",
                            op.tensor_name(tensor), compare::operators::describe_counts(tensor.counts)),
                Tone::kBad);
    return;
  }
}

}  // namespace

void show_scan(const compare::operators::Scan& scan, Screen& screen) {
  screen.line(
      "Nothing was compared: without goldens (-g), the dumps were only scanned for NaN, Inf and saturation.");
  if (const ScannedOperator* first = scan.first_source()) {
    show_sources(scan, *first, screen);
  } else if (scan.abnormal > 0) {
    show_arrival(scan, screen);
  } else if (scan.unreadable.empty()) {
    screen.line("No tensor has any.", Tone::kGood);
  } else {
    screen.line("No tensor that could be read has any.", Tone::kCaution);
  }
  screen.gap();
  screen.line(fmt::format("Scanned {} of {}; {} abnormal.", count_of(scan.scanned, "tensor"),
                          count_of(scan.operators.size(), "operator"), scan.abnormal),
              Tone::kStrong);
}

}  // namespace ascendtool::report::operators
