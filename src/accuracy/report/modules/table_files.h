#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/report/modules/documents.h"

namespace ascendtool::report::modules {

// These functions make the table of msprobe's `compare`, for CSV and for workbooks.

struct TableCell {
  std::string text;
  std::optional<double> number;  ///< set if the text is a finite number; a ratio, for a percentage
  bool is_percentage = false;
  bool is_from_input = false;
};

/// Each row shows one item of a target node.
struct RowPlace {
  mapping::NodeId node = 0;
  std::uint32_t item = 0;
};

std::vector<RowPlace> table_rows(const compare::modules::Result& result);
std::vector<TableCell> table_header(const compare::modules::Result& result);
std::vector<TableCell> table_row(const compare::modules::Result& result, RowPlace place);

/// Writes the tables of a run. They get their names only when all are written, so that a run that fails
/// leaves none.
class TableFiles {
 public:
  TableFiles(std::string folder, bool with_workbooks)
      : folder_(std::move(folder)), with_workbooks_(with_workbooks) {}

  void add(const Result& result, Workers& workers);
  /// Adds each path to `files` once it is written.
  std::vector<WrittenTable> publish(const Run& run, std::vector<std::string>& files);

 private:
  struct Part {
    Part(const std::string& folder, std::size_t of_result, std::size_t its_number, bool as_workbook)
        : file(folder), result(of_result), number(its_number), is_workbook(as_workbook) {}

    OutputFile file;
    std::size_t result;
    std::size_t number;
    bool is_workbook;
  };

  std::string folder_;
  bool with_workbooks_;
  std::deque<Part> parts_;
  std::size_t results_ = 0;
};

/// Throws a FileError.
void write_workbook(const Result& result, std::span<const RowPlace> rows, const std::string& path);
/// Throws an Error if this build cannot write workbooks.
void require_workbooks();

}  // namespace ascendtool::report::modules
