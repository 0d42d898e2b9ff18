#include "support/result_table.h"

#include <algorithm>

#include "base/error.h"
#include "base/formats/csv.h"

namespace ascendtool::test {

ResultTable::ResultTable(const std::string& path) {
  for (CsvRecord& record : read_csv(path).records) rows_.push_back(std::move(record.cells));
  header_ = rows_.at(0);
  rows_.erase(rows_.begin());
}

std::vector<std::string> ResultTable::column(std::string_view name) const {
  const bool second = name.ends_with(".1");
  if (second) name.remove_suffix(2);
  auto found = std::ranges::find(header_, name);
  if (second && found != header_.end()) found = std::find(found + 1, header_.end(), name);
  if (found == header_.end()) fail("the table has no column {}", name);
  std::vector<std::string> cells;
  cells.reserve(rows_.size());
  for (const std::vector<std::string>& row : rows_) cells.push_back(row.at(found - header_.begin()));
  return cells;
}

std::string ResultTable::cell(std::string_view tensor, std::string_view name) const {
  const std::vector<std::string> tensors = column("TensorIndex");
  const auto found = std::ranges::find(tensors, tensor);
  if (found == tensors.end()) fail("the table has no row {}", tensor);
  return column(name)[found - tensors.begin()];
}

}  // namespace ascendtool::test
