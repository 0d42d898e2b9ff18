#include "accuracy/report/modules/table_files.h"

#include <algorithm>

#include "base/formats/csv.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::Result;

/// A spreadsheet cannot open many more rows than this.
constexpr std::size_t kRowsPerFile = 1'000'000;
constexpr std::size_t kRowsPerPiece = 1024;

void write_row(const std::vector<TableCell>& cells, CsvWriter& csv) {
  for (const TableCell& cell : cells) {
    if (cell.is_from_input) {
      csv.text_cell(cell.text);
    } else {
      csv.cell(cell.text);
    }
  }
  csv.end_row();
}

template <class T>
std::span<T> piece_of(std::span<T> all, std::size_t index, std::size_t size) {
  const std::span<T> rest = all.subspan(std::min(index * size, all.size()));
  return rest.first(std::min(size, rest.size()));
}

void write_csv(const Result& result, std::span<const RowPlace> rows, OutputFile& file, Workers& workers) {
  CsvWriter header;
  write_row(table_header(result), header);
  file.write(header.text());
  const std::size_t pieces = 4 * static_cast<std::size_t>(workers.jobs());
  for (std::size_t batch = 0; batch * pieces * kRowsPerPiece < rows.size(); ++batch) {
    const auto text_of_piece = [&](std::size_t piece) {
      CsvWriter csv;
      for (const RowPlace row : piece_of(rows, batch * pieces + piece, kRowsPerPiece))
        write_row(table_row(result, row), csv);
      return csv.text();
    };
    for (const std::string& text : workers.map(pieces, text_of_piece)) file.write(text);
  }
}

std::string file_prefix(const Run& run, const Summary& summary) {
  std::string prefix = "compare_result_";
  if (summary.step && run.results.front().step != run.results.back().step)
    prefix += fmt::format("step{}_", *summary.step);
  return summary.rank_folder.empty() ? prefix : prefix + summary.rank_folder + "_";
}

}  // namespace

void TableFiles::add(const Result& result, Workers& workers) {
  const std::vector<RowPlace> rows = table_rows(result);
  for (std::size_t number = 0; number == 0 || number * kRowsPerFile < rows.size(); ++number) {
    const std::span<const RowPlace> part = piece_of(std::span(rows), number, kRowsPerFile);
    write_csv(result, part, parts_.emplace_back(folder_, results_, number, false).file, workers);
    if (with_workbooks_)
      write_workbook(result, part,
                     parts_.emplace_back(folder_, results_, number, true).file.temporary_path());
  }
  ++results_;
}

std::vector<WrittenTable> TableFiles::publish(const Run& run, std::vector<std::string>& files) {
  const std::time_t now = std::time(nullptr);
  std::vector<WrittenTable> tables(results_);
  for (Part& part : parts_) {
    const std::string suffix = (part.number == 0 ? "" : fmt::format("_part{}", part.number + 1)) +
                               (part.is_workbook ? ".xlsx" : ".csv");
    files.push_back(part.file.publish_timestamped(file_prefix(run, run.results[part.result]), suffix, now));
    if (part.number == 0)
      (part.is_workbook ? tables[part.result].xlsx : tables[part.result].csv) = files.back();
  }
  return tables;
}

}  // namespace ascendtool::report::modules
