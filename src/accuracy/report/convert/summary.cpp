#include "accuracy/report/convert/summary.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text/text.h"
#include "fusion/report/facts.h"

namespace ascendtool::report {
namespace {

using convert::FileDescription;
using convert::TensorDescription;

bool is_abnormal(const TensorDescription& tensor) {
  return tensor.values && tensor.values->finite < tensor.values->count();
}

TableRow row_of(const TensorDescription& tensor) {
  TableRow row{tensor.name, tensor.type, tensor.layout ? format_name(*tensor.layout) : "-",
               shape_text(tensor.shape),
               tensor.original_shape.empty() ? "-" : shape_text(tensor.original_shape)};
  const metrics::ValueSummary values = tensor.values.value_or(metrics::ValueSummary());
  for (const double value : {values.minimum, values.maximum, values.mean})
    row.push_back(values.finite > 0 ? fmt::format("{:.6g}", value) : "-");
  for (const std::int64_t count : {values.nan, values.infinite(), values.zero})
    row.push_back(tensor.values ? std::to_string(count) : "-");
  return row;
}

void show_tensors(const std::vector<TensorDescription>& tensors, Screen& screen) {
  if (tensors.empty()) return;
  std::vector<TableRow> rows;
  std::ranges::transform(tensors, std::back_inserter(rows), row_of);
  screen.table({"", "type", "layout", "shape", "original", "min", "max", "mean", "NaN", "Inf", "zero"}, rows,
               "lllllrrrrrr");
  for (const TensorDescription& tensor : tensors) {
    if (!tensor.values) screen.line(fmt::format("  {}: {}", tensor.name, tensor.skip_reason), Tone::kFaint);
    if (tensor.may_count_padding)
      screen.line(fmt::format("  {}: counted as stored, with any padding", tensor.name), Tone::kFaint);
  }
}

void show_units(const std::vector<dump::UnitReport>& units, Screen& screen) {
  for (const dump::UnitReport& unit : units) {
    screen.line(fmt::format("  {}: task {}, stream {}, status {}", unit.unit, unit.task(), unit.stream(),
                            status_text(unit)));
  }
}

void show_blocks(std::string_view kind, const std::vector<std::uint64_t>& sizes, Screen& screen) {
  for (std::size_t i = 0; i < sizes.size(); ++i)
    screen.line(fmt::format("  {}:{}: {}", kind, i, count_of(sizes[i], "byte")));
}

std::string operator_text(const FileDescription& file) {
  return file.operator_type.empty() ? file.operator_name
                                    : fmt::format("{} ({})", file.operator_name, file.operator_type);
}

std::string operator_text(const convert::Overflow& overflow) {
  if (overflow.operator_dump) return operator_text(*overflow.operator_dump);
  return fmt::format("task {} of stream {}", overflow.units.back().task(), overflow.units.back().stream());
}

void show_totals(const std::vector<FileDescription>& files, Screen& screen) {
  std::size_t tensors = 0;
  std::size_t abnormal = 0;
  for (const FileDescription& file : files) {
    tensors += file.tensors.size();
    abnormal += static_cast<std::size_t>(std::ranges::count_if(file.tensors, is_abnormal));
  }
  if (tensors == 0) return;
  screen.line(fmt::format("{} in {}; {} with NaN or Inf.", count_of(tensors, "tensor"),
                          count_of(files.size(), "file"), abnormal == 0 ? "none" : std::to_string(abnormal)),
              abnormal == 0 ? Tone::kStrong : Tone::kCaution);
}

}  // namespace

std::string status_text(const dump::UnitReport& unit) {
  const std::vector<std::uint64_t> words = unit.words("status");
  return words.size() == 1 ? std::to_string(words.front()) : fmt::format("[{}]", fmt::join(words, ", "));
}

void show_conversion(const convert::Conversion& conversion, Screen& screen) {
  const std::size_t whole = conversion.complete_count();
  const std::string dumps = count_of(conversion.dumps.size(), "dump");
  if (whole == conversion.dumps.size()) return screen.line(fmt::format("Converted {}.", dumps), Tone::kGood);
  screen.line(fmt::format("Converted {} of {} in full.", whole, dumps), Tone::kCaution);
}

void show_inspection(const convert::Inspection& inspection, Screen& screen) {
  if (inspection.files.size() > 1) show_totals(inspection.files, screen);
  for (const FileDescription& file : inspection.files) {
    screen.gap();
    screen.line(file.operator_name.empty() ? file.path : file.path + ": " + operator_text(file),
                std::ranges::any_of(file.tensors, is_abnormal) ? Tone::kCaution : Tone::kStrong);
    if (file.is_exception && file.operator_name.empty())
      screen.line("  The device wrote this dump when a kernel crashed. It names no operator.", Tone::kFaint);
    if (file.model) fusion::report::show_model(*file.model, screen);
    show_tensors(file.tensors, screen);
    show_blocks("buffer", file.buffer_sizes, screen);
    show_blocks("workspace", file.workspace_sizes, screen);
    for (const dump::OpDebugRecord& record : file.overflow_records) show_units(record.units, screen);
  }
}

void show_overflows(const convert::OverflowAnalysis& analysis, Screen& screen) {
  if (analysis.overflows.empty()) {
    screen.line("No overflow record was found.", Tone::kStrong);
    screen.paragraph(
        "The device writes them only with overflow detection on. For ordinary dumps, `ascendtool compare -m "
        "FOLDER` finds where NaN and overflow start.");
    return;
  }
  screen.line("The first overflow is in " + operator_text(analysis.overflows.front()) + ".", Tone::kBad);
  screen.line(fmt::format("Showing {} of {}.", analysis.overflows.size(),
                          count_of(analysis.record_count, "overflow record")));
  std::size_t number = 0;
  for (const convert::Overflow& overflow : analysis.overflows) {
    screen.gap();
    screen.line(fmt::format("{}. {}, at {}", ++number, operator_text(overflow), overflow.timestamp),
                Tone::kStrong);
    show_units(overflow.units, screen);
    if (overflow.operator_dump) show_tensors(overflow.operator_dump->tensors, screen);
  }
}

}  // namespace ascendtool::report
