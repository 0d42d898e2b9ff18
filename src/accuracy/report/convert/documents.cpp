#include "accuracy/report/convert/documents.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "accuracy/report/convert/summary.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/non_finite.h"
#include "base/report/json_text.h"
#include "base/text/text.h"
#include "fusion/report/facts.h"

namespace ascendtool::report {
namespace {

Json values_json(const metrics::ValueSummary& values) {
  const auto if_any = [&](double value) { return values.finite > 0 ? Json(value) : Json(); };
  return {{"count", values.count()},
          {"min", if_any(values.minimum)},
          {"max", if_any(values.maximum)},
          {"mean", if_any(values.mean)},
          {"nan", values.nan},
          {"inf", values.infinite()},
          {"zero", values.zero}};
}

Json tensor_json(const convert::TensorDescription& tensor) {
  return {{"name", tensor.name},
          {"type", tensor.type},
          {"layout", tensor.layout ? Json(format_name(*tensor.layout)) : Json()},
          {"shape", tensor.shape},
          {"original_shape", tensor.original_shape.empty() ? Json() : Json(tensor.original_shape)},
          {"values", tensor.values ? values_json(*tensor.values) : Json()},
          {"may_count_padding", tensor.may_count_padding},
          {"note", text_or_null(tensor.skip_reason)}};
}

Json unit_json(const dump::UnitReport& unit) {
  return {{"unit", unit.unit},
          {"task", unit.task()},
          {"stream", unit.stream()},
          {"status", unit.words("status")}};
}

Json file_json(const convert::FileDescription& file) {
  std::vector<dump::UnitReport> units;
  for (const dump::OpDebugRecord& record : file.overflow_records)
    std::ranges::copy(record.units, std::back_inserter(units));
  return {{"path", file.path},
          {"kind", file.kind},
          {"operator", text_or_null(file.operator_name)},
          {"operator_type", text_or_null(file.operator_type)},
          {"tensors", list_of(file.tensors, tensor_json)},
          {"buffer_sizes", file.buffer_sizes},
          {"workspace_sizes", file.workspace_sizes},
          {"units", list_of(units, unit_json)},
          {"model", file.model ? fusion::report::facts_json(*file.model) : Json()}};
}

Json overflow_json(const convert::Overflow& overflow) {
  return {{"record", overflow.record_path},
          {"timestamp", overflow.timestamp},
          {"units", list_of(overflow.units, unit_json)},
          {"dump", overflow.operator_dump ? file_json(*overflow.operator_dump) : Json()}};
}

// Scripts parse the overflow summary, so its lines have the same form as msaccucmp's.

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

std::string summary_json(const convert::Conversion& conversion) {
  return json_document({{"converted", conversion.complete_count()},
                        {"unreadable", paths_of(conversion.errors())},
                        {"files", conversion.written()}});
}

std::string summary_json(const convert::Inspection& inspection) {
  return json_document(
      {{"inspected", list_of(inspection.files, file_json)}, {"unreadable", paths_of(inspection.unreadable)}});
}

std::string summary_json(const convert::OverflowAnalysis& analysis, std::span<const std::string> files) {
  const bool names_operator = !analysis.overflows.empty() && analysis.overflows.front().operator_dump;
  return json_document(
      {{"first_overflow",
        names_operator ? Json(analysis.overflows.front().operator_dump->operator_name) : Json()},
       {"records", analysis.record_count},
       {"overflows", list_of(analysis.overflows, overflow_json)},
       {"files", std::vector(files.begin(), files.end())},
       {"unreadable", paths_of(analysis.unreadable)}});
}

std::string write_overflow_summary(const convert::OverflowAnalysis& analysis, const std::string& folder,
                                   const Audience& audience) {
  OutputFile file(folder, audience);
  for (std::size_t i = 0; i < analysis.overflows.size(); ++i)
    file.write(overflow_lines(analysis.overflows[i], i + 1));
  return file.publish_timestamped("overflow_summary_", ".txt");
}

}  // namespace ascendtool::report
