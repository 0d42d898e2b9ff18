#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "accuracy/mapping/operators/request.h"
#include "base/parallel/job.h"
#include "base/report/completeness.h"

// These functions lead from the paths that the user gave to the folders that hold the data. If there are
// none, they throw an Error that says what was found instead, and what to pass.

namespace ascendtool::mapping {

[[noreturn]] void fail_file_against_folder(const PairingRequest& request);

/// Checks that -m and -g are two files, two folders or two checkpoints, and that no option for a file was
/// given a folder.
void check_paths(const PairingRequest& request);

/// Takes a folder as one side of the run, and warns of its files that belong to no known operator.
dump::DumpFolder accept_folder(dump::DumpFolder folder, Job& job);

/// Returns `folder` if it holds device dumps, or else the one directory below it that --device and --step
/// select.
dump::DumpFolder find_target_dumps(dump::DumpFolder folder, const PairingRequest& request, Job& job);

/// Works like `find_target_dumps`, but takes a single directory even if --device and --step name another.
dump::DumpFolder find_golden_dumps(dump::DumpFolder folder, const PairingRequest& request, Job& job);

/// Opens -g itself. Unlike device dumps, host arrays are not searched for in sub-folders.
dump::DumpFolder open_golden_arrays(const PairingRequest& request, Job& job);

/// Returns whether this may be an .om, a network JSON or a `ge_proto` dump.
bool is_network_name(const std::string& file_name);

/// Returns whether this is a plain tensor file, such as .npy.
bool is_plain_name(const std::string& file_name);

/// Returns a gap for each folder that has dumps whose names are lost. Without a network, nothing else misses
/// them.
std::vector<Gap> nameless_gaps(std::initializer_list<const dump::DumpFolder*> folders);

}  // namespace ascendtool::mapping
