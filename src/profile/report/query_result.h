#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/formats/csv.h"
#include "profile/sql/database.h"

namespace ascendtool::profile::report {

enum class ResultForm : std::uint8_t { kTable, kCsv, kJson };

void add_csv_cell(const sql::Value& value, CsvWriter& csv);

/// Runs the query and passes its result to `write` in pieces, so the result may have any size.
void write_result(sql::Statement& query, ResultForm form, bool in_colour,
                  const std::function<void(std::string_view)>& write);

}  // namespace ascendtool::profile::report
