#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/report/screen.h"
#include "fusion/advice.h"
#include "fusion/pass_record.h"

// These functions write the result of `advise` for the terminal, as JSON and as an HTML page.

namespace ascendtool::fusion::report {

using Totals = std::span<const Total>;

/// Lists at most `max_rows` of the totals, of the recommendations, and of each kind of finding.
void show_advice(const Advice& advice, Totals totals, std::size_t max_rows, Screen& screen);

std::string advice_json(const Advice& advice, Totals totals);

std::string advice_page(const Advice& advice, Totals totals, Workers& workers);

void show_pass_record(const PassRecord& record, std::size_t max_rows, Screen& screen);
std::string pass_record_json(const PassRecord& record);

}  // namespace ascendtool::fusion::report
