#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/report/screen.h"
#include "fusion/totals.h"

// The writers of `advise`.

namespace ascendtool::fusion::report {

using Totals = std::span<const fusion::Total>;

/// Lists at most `most_rows` of the totals, of the recommendations, and of each kind of finding.
void show_advice(const fusion::Advice& advice, Totals totals, std::size_t most_rows, Screen& screen);

std::string advice_json(const fusion::Advice& advice, Totals totals);

/// Every recommendation as HTML, which needs no script.
std::string listing_html(const fusion::Advice& advice, Totals totals);

std::string advice_page(const fusion::Advice& advice, Totals totals, Workers& workers);

}  // namespace ascendtool::fusion::report
