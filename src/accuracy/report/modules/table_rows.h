#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/modules/result.h"

// These functions make the table of msprobe's `compare`, for CSV and for workbooks.

namespace ascendtool::report::modules {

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

}  // namespace ascendtool::report::modules
