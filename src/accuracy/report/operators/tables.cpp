#include "accuracy/report/operators/tables.h"

#include <algorithm>

#include "accuracy/report/operators/differences.h"
#include "base/formats/csv.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/text/text.h"

namespace ascendtool::report::operators {
namespace {

using compare::operators::Result;
using mapping::Row;
using mapping::Subject;

constexpr const char* kNotComputed = "NaN";
constexpr std::size_t kRowsPerPart = 1024;

void write_cells(std::initializer_list<std::string_view> cells, CsvWriter& csv) {
  for (const std::string_view cell : cells) csv.cell(cell);
}

std::string file_prefix(const Subject& subject, std::string_view kind) {
  return fmt::format("{}{}{}_", subject.name, subject.name.empty() ? "" : "_", kind);
}

std::string address_text(std::uint64_t address) {
  return address == 0 ? kNotComputed : std::to_string(address);
}
std::string tensor_cell(const Row& row) { return row.port ? row.tensor_name() : kNotComputed; }
std::string path_cell(const std::string& path) { return path.empty() ? kNotComputed : absolute_path(path); }

void write_operator_header(const Subject& subject, CsvWriter& csv) {
  csv.cell("Index");
  if (subject.is_selection) csv.cell("OpSequence");
  write_cells({"OpType", "NPUDump"}, csv);
}

void write_operator_cells(const Subject& subject, const Row& row, CsvWriter& csv) {
  csv.cell(std::to_string(row.index));
  if (subject.is_selection) csv.cell(std::to_string(row.sequence));
  csv.text_cell(row.op_type.empty() ? kNotComputed : row.op_type);
  csv.text_cell(label_or_star(row.target_label));
}

std::string result_header(const compare::operators::Run& run, const Result& result) {
  CsvWriter csv;
  write_operator_header(result.subject, csv);
  csv.cell("DataType");
  if (result.subject.target_is_device) csv.cell("Address");
  write_cells({"GroundTruth", "DataType"}, csv);
  if (result.subject.golden_is_device) csv.cell("Address");
  write_cells({"TensorIndex", "Shape"}, csv);
  if (run.detects_overflow) csv.cell("OverFlow");
  for (const compare::operators::Column& column : run.columns.shown()) csv.text_cell(column.name);
  csv.cell("CompareFailReason");
  csv.end_row();
  return csv.text();
}

void write_metric_cell(const compare::operators::Column& column, const Row& row, CsvWriter& csv) {
  const std::string text = column.text(row);
  const bool is_plugin_text = column.metric == nullptr && text != "-" && !parse_real(text);
  if (is_plugin_text) {
    csv.text_cell(text);
  } else {
    csv.cell(text);
  }
}

void write_result_row(const compare::operators::Run& run, const Result& result, const Row& row,
                      const std::string& note, CsvWriter& csv) {
  const bool measured = row.measurement.has_value();
  write_operator_cells(result.subject, row, csv);
  csv.cell(measured ? traits(row.target_type).name : kNotComputed);
  if (result.subject.target_is_device) csv.cell(address_text(row.target_address));
  csv.text_cell(label_or_star(row.golden_label));
  csv.cell(measured ? traits(row.golden_type).name : kNotComputed);
  if (result.subject.golden_is_device) csv.cell(address_text(measured ? row.golden_address : 0));
  csv.text_cell(tensor_cell(row));
  csv.cell(row.port ? shape_text(row.shape) : kNotComputed);
  if (run.detects_overflow) csv.cell(overflow_text(row));
  for (const compare::operators::Column& column : run.columns.shown()) write_metric_cell(column, row, csv);
  csv.text_cell(note);
  csv.end_row();
}

/// The note of a row also says how it differs, if it is one of a checkpoint's.
std::string note_of_row(const Row& row, const compare::operators::Difference* difference) {
  if (difference == nullptr) return row.note;
  return fmt::format("differs: {}{}{}", describe_difference(*difference), row.note.empty() ? "" : ",",
                     row.note);
}

std::string publish(const CsvWriter& csv, const std::string& folder, std::string_view prefix) {
  OutputFile file(folder);
  file.write(csv.text());
  return file.publish_timestamped(prefix, ".csv");
}

}  // namespace

const char* overflow_text(const Row& row) {
  return !row.overflow ? kNotComputed : *row.overflow ? "YES" : "NO";
}

std::string label_or_star(const std::string& label) { return label.empty() ? "*" : label; }

std::string write_result_csv(const compare::operators::Run& run, const Result& result,
                             const std::string& folder, Workers& workers) {
  const std::span<const Row> rows = result.rows;
  std::vector<const compare::operators::Difference*> differences(rows.size());
  for (const compare::operators::Difference& difference : result.differences) {
    if (result.subject.is_checkpoint) differences[difference.row] = &difference;
  }
  const auto parts = workers.map((rows.size() + kRowsPerPart - 1) / kRowsPerPart, [&](std::size_t part) {
    CsvWriter csv;
    for (std::size_t i = part * kRowsPerPart; i < std::min(rows.size(), (part + 1) * kRowsPerPart); ++i)
      write_result_row(run, result, rows[i], note_of_row(rows[i], differences[i]), csv);
    return csv.text();
  });
  OutputFile file(folder);
  file.write(result_header(run, result));
  for (const std::string& part : parts) file.write(part);
  return file.publish_timestamped(file_prefix(result.subject, "result"), ".csv");
}

std::string write_mapping_csv(const Result& result, const std::string& folder) {
  CsvWriter csv;
  write_operator_header(result.subject, csv);
  write_cells({"GroundTruth", "TensorIndex", "NPUDumpPath", "GroundTruthPath"}, csv);
  csv.end_row();
  for (const Row& row : result.rows) {
    write_operator_cells(result.subject, row, csv);
    csv.text_cell(label_or_star(row.golden_label));
    csv.text_cell(tensor_cell(row));
    write_cells({path_cell(row.target_path), path_cell(row.golden_path)}, csv);
    csv.end_row();
  }
  return publish(csv, folder, file_prefix(result.subject, "mapping"));
}

std::string write_scan_csv(const compare::operators::Scan& scan, const std::string& folder) {
  CsvWriter csv;
  write_cells({"OpType", "NPUDump", "TensorIndex", "DataType", "Shape", "NaNCount", "InfCount",
               "SaturatedCount", "Source"},
              csv);
  csv.end_row();
  for (const compare::operators::ScannedOperator& op : scan.operators) {
    for (const compare::operators::ScannedTensor& tensor : op.tensors) {
      if (!tensor.counts.any()) continue;
      for (const std::string& text : {op.type, op.name, op.tensor_name(tensor)}) csv.text_cell(text);
      write_cells({traits(tensor.type).name, shape_text(tensor.stored_shape),
                   std::to_string(tensor.counts.nan), std::to_string(tensor.counts.infinite),
                   std::to_string(tensor.counts.saturated), op.is_source ? "YES" : "NO"},
                  csv);
      csv.end_row();
    }
  }
  return publish(csv, folder, "scan_");
}

std::string write_file_result(const compare::operators::Run& run, const std::string& folder) {
  OutputFile file(folder);
  const Result& result = run.leading_result();
  for (const Row& row : result.rows) {
    if (result.diagnosis) file.write("Tensor: " + printable(row.operator_name) + '\n');
    for (const compare::operators::Column& column : run.columns.shown())
      file.write(column.name + ": " + column.text(row) + '\n');
  }
  return file.publish_timestamped("file_result_", ".txt");
}

std::string write_advice(const compare::operators::Advice& advice, const std::string& folder) {
  return write_file(
      join_path(folder, "advisor_summary.txt"),
      fmt::format("Detection Type: {}\nOperator Index: {}\nExpert Advice: {}\n", advice.detection,
                  advice.index ? std::to_string(*advice.index) : "NA", printable(advice.text)));
}

}  // namespace ascendtool::report::operators
