#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/gate/baseline_files.h"

// The baseline of a framework dump is an earlier table of `compare`, ours or msprobe's.

namespace ascendtool::compare::modules {

/// Returns how far a pair is off, from nothing but the figures that its row of the table has. It is therefore
/// the same for a pair of this run as for one that was read back. It is empty if the figures are missing.
std::optional<diagnosis::Distance> table_distance(const ItemPair& pair, dump::DumpMode mode);

/// --baseline is one table, or a folder in which the latest table of each step and rank counts. Each baseline
/// gets the label of the one of `planned` that it is for. Those that --step and --rank leave out are not
/// read. Throws an Error.
std::vector<diagnosis::Baseline> read_baseline_tables(const Request& request, dump::DumpMode mode,
                                                      std::span<const DumpNumbers> planned);

}  // namespace ascendtool::compare::modules
