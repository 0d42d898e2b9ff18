#pragma once

#include <string>

#include "accuracy/compare/request.h"
#include "base/parallel/job.h"

// From the paths that the user gave to the folders that hold the data. Each throws an Error that says what
// was found instead, and what to pass.

namespace ascendtool::compare {

/// That -m and -g exist and are of one kind, and that the options which take a file name no folder.
void check_paths(const Request& request);

/// Takes a folder as one side of the run, and warns of its files that belong to no known operator.
dump::DumpFolder accept_folder(dump::DumpFolder folder, Job& job);

/// `folder` itself if it holds device dumps, else the one directory below it that --device and --step leave.
dump::DumpFolder find_my_dumps(dump::DumpFolder folder, const Request& request, Job& job);

/// The same, but a single directory is taken whatever --device and --step say.
dump::DumpFolder find_golden_dumps(dump::DumpFolder folder, const Request& request, Job& job);

/// Host arrays are never searched for.
dump::DumpFolder open_golden_arrays(const Request& request, Job& job);

/// The name of an .om, of JSON, or of a `ge_proto` dump.
bool is_network_name(const std::string& file_name);

/// The name of an .npy, .pt or .bin file.
bool is_plain_name(const std::string& file_name);

}  // namespace ascendtool::compare
