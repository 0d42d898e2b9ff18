#pragma once

#include <string>
#include <vector>

#include "profile/analysis/kernel_writer.h"
#include "profile/model/capture.h"
#include "profile/store/table_writer.h"

// Each reader adds a warning for damage that it can read past. It throws a FileError for a file of which
// nothing can be used.

namespace ascendtool::profile {

/// Returns the headers that a column may have in a CSV file. A size has one for each unit.
std::vector<std::string> headers_of(const ColumnSchema& column);

/// Loads the CSV of one of a rank's tables. The rows of a kernel table go to `kernels`, and all others to
/// `tables`.
void load_csv(const std::string& path, Table table, TableWriter& tables, KernelWriter& kernels,
              std::vector<Warning>& warnings);

/// Loads msprof's `prof_rule_*.json`.
void load_suggestions(const std::string& path, TableWriter& tables);

}  // namespace ascendtool::profile
