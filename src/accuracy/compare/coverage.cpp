#include "accuracy/compare/coverage.h"

#include <algorithm>

#include "base/stable_sort.h"

namespace ascendtool::compare {
namespace {

std::string_view describe_cause(const Subject& subject, const Row& row) {
  const bool lacks_golden = row.cause == Cause::kNoOrigin || row.cause == Cause::kNoGolden;
  if (lacks_golden && row.source && subject.operators[row.source->op].is_constant())
    return "weights without a golden";
  switch (row.cause) {
    case Cause::kNeverDumped: return "operators that leave no dump, such as Data and Const";
    case Cause::kNoDump:
      return subject.paired_by == PairedBy::kNetwork ? "dump missing" : "only on the golden side";
    case Cause::kNoOrigin: return "no such tensor in the original model";
    case Cause::kNoGolden: return "golden missing";
    case Cause::kShapesDiffer: return "shapes differ";
    case Cause::kLayoutUnknown: return "layout cannot be converted";
    case Cause::kNoValues: return "empty, opaque or sharded";
    case Cause::kUnreadable: return "file unreadable";
    case Cause::kNone: break;
  }
  return "";
}

std::vector<CauseCount> count_causes(const Subject& subject, std::span<const Row> rows) {
  std::vector<CauseCount> causes;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].measurement) continue;
    const std::string_view cause = describe_cause(subject, rows[i]);
    auto known = std::ranges::find(causes, cause, &CauseCount::cause);
    if (known == causes.end()) known = causes.insert(known, {cause, 0, i});
    ++known->count;
  }
  sort_stably(causes, std::greater(), &CauseCount::count);
  return causes;
}

}  // namespace

Coverage coverage_of(const Subject& subject, std::span<const Row> rows) {
  Coverage coverage{.total = rows.size(), .causes = count_causes(subject, rows)};
  std::vector<bool> computes(subject.operators.size());
  std::vector<bool> checked(subject.operators.size());
  for (const Row& row : rows) {
    // The compiler's own casts have the goldens of their neighbours, and prove nothing more.
    if (row.cause != Cause::kNeverDumped && !subject.operators[row.owner].inserted)
      computes[row.owner] = true;
    if (!row.measurement || !row.port) continue;
    ++coverage.compared;
    if (!row.port->is_input()) checked[row.owner] = true;
    if (row.source) checked[row.source->op] = true;
    // Without a network, the inputs of a run that dumped nothing else are all there is to go by.
    if (subject.paired_by != PairedBy::kNetwork) checked[row.owner] = true;
  }
  for (std::size_t op = 0; op < computes.size(); ++op) {
    coverage.operators += computes[op] ? 1 : 0;
    coverage.operators_checked += computes[op] && checked[op] ? 1 : 0;
  }
  return coverage;
}

}  // namespace ascendtool::compare
