#pragma once

#include <string>
#include <vector>

#include "profile/import/capture_builder.h"

namespace ascendtool::profile {

/// Reads a rank file of version 1 as if it were a profile, so that today's analyses run on its rows. `calls`
/// are those of the catalogue, and the result has only the calls that the timeline adds. Throws an Error.
CaptureReadResult replay_rank_file(const std::string& path, const RankCapture& capture,
                                   std::vector<Call> calls, const CaptureBuilder::Options& options,
                                   Workers& workers);

}  // namespace ascendtool::profile
