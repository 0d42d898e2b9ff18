#pragma once

#include <string>

#include "base/formats/csv_table.h"

namespace ascendtool::profile {

/// Opens an `op_summary*.csv` or a `kernel_details*.csv`. It has one row for each time that an operator ran.
struct KernelTable {
  /// Throws a FileError.
  explicit KernelTable(const std::string& path)
      : rows(path, {{"Op Name", "Name"}, {"Task Duration(us)", "Duration(us)"}}),
        name(rows.find({"Op Name", "Name"})),
        duration_us(rows.find({"Task Duration(us)", "Duration(us)"})) {}

  CsvTable rows;
  CsvColumn name;
  CsvColumn duration_us;
};

}  // namespace ascendtool::profile
