#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/diff/pairing.h"

// These functions find what a side lacks, by setting it against the other side and against its own other
// ranks. Each text is a clause, such as "AFTER lacks ranks 1-3".

namespace ascendtool::profile {

/// Returns the missing parts on which the measure depends.
std::vector<std::string> missing_parts(const Pairing& pairing, Measure measure);

/// Names the captures that fail the test, if any capture of either side passes it. `table` is what they lack.
std::vector<std::string> missing_tables(const RankPairs& pairs, const CaptureTest& has_table,
                                        std::string_view table);

/// Names the captures of `side` whose steps have no preparing time, if the other side spends such time.
std::vector<std::string> missing_preparing_times(std::string_view side, std::span<const RankRuns> ranks,
                                                 std::span<const RankRuns> other_side);

}  // namespace ascendtool::profile
