#include "accuracy/report/operators/summary.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "accuracy/report/answer.h"
#include "accuracy/report/operators/differences.h"
#include "accuracy/report/operators/element_files.h"
#include "accuracy/report/operators/tables.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report::operators {
namespace {

void show_top(std::string_view kind, const std::vector<metrics::ElementPair>& elements,
              const compare::operators::ElementListing& listing, Screen& screen) {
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
  screen.table({"index", listing.axes, "target", "golden", "absolute", "relative"}, rows, "rlrrrr");
}

using compare::operators::Result;
using diagnosis::Diagnosis;
using mapping::Row;

std::string describe_inputs(const diagnosis::Finding& error, double floor) {
  if (!error.inherited) return "none of them could be compared";
  const char* const quality = *error.inherited <= floor            ? "good"
                              : 2 * *error.inherited < error.error ? "much better"
                                                                   : "as wrong, so look at what feeds it";
  return fmt::format("{}: error at most {}", quality, brief(*error.inherited));
}

std::string describe_figures(const Row& row) {
  if (!row.measurement) return "";
  if (row.measurement->cosine_case == metrics::CosineCase::kOneZero) return "one side is all zero";
  const Metrics& values = row.measurement->finite_values.value_or(row.measurement->values);
  if (!std::isfinite(values.max_absolute_error)) return "one side has NaN or Inf where the other has not";
  return fmt::format("cosine {}, largest absolute error {}", fixed6(values.cosine_similarity),
                     brief(values.max_absolute_error));
}

void show_first_divergence(const Result& result, const Diagnosis& diagnosis, const diagnosis::Finding& first,
                           Screen& screen) {
  const std::string& origins = result.subject.operators[first.id].origins;
  const Row& row = result.rows[first.pair];
  std::vector<TableRow> facts;
  if (result.subject.paired_by == mapping::PairedBy::kNetwork) {
    facts.push_back({"In the model", origins.empty() ? "nothing: the compiler inserted it"
                                                     : replace_all(origins, ",", ", ")});
  }
  facts.push_back({"Tensor", fmt::format("{}, {} {}", row.tensor_name(), traits(row.target_type).name,
                                         shape_text(row.shape))});
  facts.push_back({"Error", fmt::format("{} (relative Euclidean distance); before it at most {}; floor {}",
                                        brief(first.error), brief(first.earlier), brief(diagnosis.floor))});
  facts.push_back({"", describe_figures(row)});
  if (diagnosis.verdict == Verdict::kDivergence)
    facts.push_back({"Its inputs", describe_inputs(first, diagnosis.floor)});
  screen.table({}, facts, "ll");
}

void show_overflow(const Result& result, Screen& screen) {
  const auto overflows = [](const Row& row) { return row.overflow.value_or(false); };
  const auto first = std::ranges::find_if(result.rows, overflows);
  if (first == result.rows.end()) return;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(result.rows, overflows));
  screen.gap();
  screen.line(
      fmt::format("float16 overflows in {}, first in {}.", count_of(count, "tensor"), first->tensor_name()),
      Tone::kCaution);
}

void show_coverage(const Result& result, Screen& screen) {
  screen.gap();
  screen.line(fmt::format("Compared {} of {}{}", result.compared, count_of(result.rows.size(), "tensor"),
                          result.causes.empty() ? "." : ". Not compared:"),
              Tone::kStrong);
  std::vector<TableRow> rows;
  rows.reserve(result.causes.size());
  for (const compare::operators::CauseCount& cause : result.causes) {
    rows.push_back({std::to_string(cause.count),
                    fmt::format("{} ({}{})", cause.cause, result.rows[cause.first_row].tensor_name(),
                                cause.count > 1 ? ", ..." : "")});
  }
  screen.table({}, rows, "rl");
}

void show_result(const Result& result, Screen& screen) {
  if (!result.diagnosis) return;
  const Diagnosis& diagnosis = *result.diagnosis;
  const Answer answer = result_answer(result);
  const bool has_order = !result.subject.is_checkpoint;
  screen.line(result.subject.name.empty() ? answer.headline : result.subject.name + ": " + answer.headline,
              answer.tone);
  if (diagnosis.first_divergence && has_order) {
    screen.paragraph(answer.explanation);
    show_first_divergence(result, diagnosis, *diagnosis.first_divergence, screen);
  }
  for (const std::string& note : answer.notes) screen.paragraph(note);
  if (has_order) show_suspects(diagnosis, screen);
  show_differences(result, screen);
  show_overflow(result, screen);
  show_coverage(result, screen);
}

void show_batch(const compare::operators::Run& run, Screen& screen) {
  std::vector<TableRow> rows;
  rows.reserve(run.results.size());
  for (const Result& result : run.results) {
    const diagnosis::Finding* const first = result.first_divergence();

    rows.push_back({result.subject.name, fmt::format("{} of {}", result.compared, result.rows.size()),
                    result.diagnosis ? overview_word(*result.diagnosis) : "",
                    first == nullptr ? "" : first->name});
  }
  screen.gap();
  screen.line("The whole batch:", Tone::kStrong);
  screen.table({"device_model_step", "compared", "verdict", "first divergence"}, rows, "lrll");
}

/// If the leading result of a batch is healthy, it must not hide another of which little was compared.
const Result& result_to_show(const compare::operators::Run& run) {
  const Result& leading = run.leading_result();
  if (leading.diagnosis && leading.diagnosis->verdict != Verdict::kNone) return leading;
  const auto doubtful = std::ranges::find_if(
      run.results, [](const Result& result) { return result_answer(result).tone != Tone::kGood; });
  return doubtful == run.results.end() ? leading : *doubtful;
}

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
  const auto may_be_victim = [&](const ScannedOperator& op) {
    return op.is_source && !op.has_known_inputs && &op != &first;
  };
  if (std::ranges::any_of(scan.operators, may_be_victim))
    screen.line("Not all of their inputs were dumped, so those after the first may only pass the values on.");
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

Answer result_answer(const Result& result) {
  if (result.diagnosis) {
    Answer answer = result.subject.is_checkpoint ? checkpoint_answer(result) : answer_of(*result.diagnosis);
    std::ranges::copy(result.subject.notes, std::back_inserter(answer.notes));
    return answer;
  }
  const Row& row = result.rows.front();
  const bool is_files = result.subject.paired_by == mapping::PairedBy::kTwoFiles;
  return {fmt::format("{} against {}: the error is {}.", is_files ? row.target_label : row.tensor_name(),
                      is_files ? row.golden_label : "its golden",
                      brief(row.measurement ? row.measurement->error : 0)),
          Tone::kStrong};
}

void show_run(const compare::operators::Run& run, Screen& screen) {
  show_result(result_to_show(run), screen);
  if (run.results.size() > 1) show_batch(run, screen);
}

void show_mapping(const compare::operators::Run& run, Screen& screen) {
  std::size_t dumped = 0;
  std::size_t paired = 0;
  for (const Result& result : run.results) {
    for (const Row& row : result.rows) {
      dumped += row.port ? 1 : 0;
      paired += row.golden_path.empty() ? 0 : 1;
    }
  }
  screen.line(fmt::format("Found a golden file for {} of {}. Nothing was compared (-map).", paired,
                          count_of(dumped, "dumped tensor")),
              Tone::kStrong);
}

void show_single_tensor(const compare::operators::Run& run, Screen& screen) {
  const compare::operators::Result& result = run.leading_result();
  const mapping::Row& row = result.rows.front();
  const Answer answer = result_answer(result);
  screen.line(answer.headline, answer.tone);
  std::vector<TableRow> facts{
      {"Target", fmt::format("{} ({})", row.target_path, traits(row.target_type).name)},
      {"Golden", fmt::format("{} ({})", row.golden_path, traits(row.golden_type).name)},
      {"Shape", shape_text(row.shape)}};
  if (run.detects_overflow) facts.push_back({"OverFlow", overflow_text(row)});
  for (const compare::operators::Column& column : run.columns.shown())
    facts.push_back({column.name, column.text(row)});
  if (!row.note.empty()) facts.push_back({"Note", row.note});
  screen.table({}, facts, "ll");
  if (!run.elements) return;
  show_top("absolute", run.elements->top_absolute, *run.elements, screen);
  show_top("relative", run.elements->top_relative, *run.elements, screen);
}

void show_scan(const compare::operators::Scan& scan, Screen& screen) {
  screen.line(
      "Nothing was compared: without goldens (-g), the dumps were only scanned for NaN, Inf and saturation.");
  if (const ScannedOperator* first = scan.first_source()) {
    show_sources(scan, *first, screen);
  } else if (scan.abnormal > 0) {
    show_arrival(scan, screen);
  } else if (scan.omissions.empty()) {
    screen.line("No tensor has any.", Tone::kGood);
  } else {
    screen.line(
        fmt::format("No tensor that could be read has any, but {}.", gaps_of(scan.omissions).front().cause),
        Tone::kCaution);
  }
  screen.gap();
  screen.line(fmt::format("Scanned {} of {}; {} abnormal.", count_of(scan.scanned, "tensor"),
                          count_of(scan.operators.size(), "operator"), scan.abnormal),
              Tone::kStrong);
}

}  // namespace ascendtool::report::operators
