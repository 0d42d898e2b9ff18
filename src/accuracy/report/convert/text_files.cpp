// Scripts parse these files, so their lines have the same form as msaccucmp's.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "accuracy/report/convert/documents.h"
#include "accuracy/report/convert/summary.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/non_finite.h"
#include "base/text/text.h"

namespace ascendtool::report {
namespace {

/// Like NumPy, this covers all values, because the reader is looking for a NaN or an infinity.
std::string range_text(const metrics::ValueSummary& values) {
  const double upper = values.positive_infinite > 0 ? kInfinity : values.maximum;
  const double lower = values.negative_infinite > 0 ? -kInfinity : values.minimum;
  const double mean = values.infinite() > 0 ? upper + lower : values.mean;
  const auto text = [&](double value) {
    return fmt::format("{:.8g}", values.nan > 0 || std::isnan(value) ? kNaN : value);
  };
  return fmt::format("[Max: {}] [Min: {}] [Mean: {}]", text(upper), text(lower), text(mean));
}

std::string tensor_lines(std::string_view dump_name, const convert::TensorDescription& tensor) {
  std::string name = tensor.name;
  std::ranges::replace(name, ':', '.');  // `convert` writes "output:0" to DUMP.output.0.npy.
  return fmt::format(" {}.{}.npy\n -[Format: {}] [Shape: ({}{})] [Dtype: {}] {}\n", printable(dump_name),
                     name, format_name(tensor.layout.value_or(Format::kND)), fmt::join(tensor.shape, ", "),
                     tensor.shape.size() == 1 ? "," : "", tensor.type,
                     tensor.values ? range_text(*tensor.values) : "[" + tensor.skip_reason + "]");
}

std::string overflow_lines(const convert::Overflow& overflow, std::size_t number) {
  const std::optional<convert::FileDescription>& dump = overflow.operator_dump;
  std::string text = fmt::format("{0:=<49}[{1}]{0:=<50}\n", "", number);
  if (dump) text += printable(fmt::format("[{}] {}", dump->operator_type, dump->operator_name)) + '\n';
  for (const dump::UnitReport& unit : overflow.units) {
    text += fmt::format(" [{}][TaskId:{}][StreamId:{}][Status:{}]\n", unit.unit, unit.task(), unit.stream(),
                        status_text(unit));
  }
  text += fmt::format(" [timestamp:{}]\n", overflow.timestamp);
  if (!dump) return text;
  const std::string dump_name = join_path(overflow.subfolder, file_name_of(dump->path));
  for (const convert::TensorDescription& tensor : dump->tensors) text += tensor_lines(dump_name, tensor);
  return text;
}

}  // namespace

std::string write_overflow_summary(const convert::OverflowAnalysis& analysis, const std::string& folder) {
  OutputFile file(folder);
  for (std::size_t i = 0; i < analysis.overflows.size(); ++i)
    file.write(overflow_lines(analysis.overflows[i], i + 1));
  return file.publish_timestamped("overflow_summary_", ".txt");
}

}  // namespace ascendtool::report
