#include <algorithm>

#include "accuracy/report/convert/documents.h"
#include "base/report/json_text.h"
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

}  // namespace ascendtool::report
