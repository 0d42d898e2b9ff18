#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "profile/read/capture_files.h"
#include "profile/store/store.h"

// These functions tell what has become of the captures and cluster outputs that a store was made from.

namespace ascendtool::profile {

ProfileInput input_of_capture(const CaptureFiles& files, const std::string& location, Source preferred);

/// Returns the files of an output of msprof-analyze, which is a folder or a database.
Paths files_of_cluster_output(const std::string& output);
ProfileInput input_of_cluster_output(const std::string& output);

struct InputMatch {
  std::size_t unchanged = 0;
  std::size_t changed = 0;                   ///< still at their locations, but with other files
  std::map<std::string, std::string> moves;  ///< the new location, by the old one
  std::vector<ProfileInput> missing;
};

/// Says which of the stored inputs are among those that were found now.
InputMatch match_inputs(std::span<const ProfileInput> stored, std::span<const ProfileInput> found);

/// Returns whether the input's location still has the files that were imported.
bool is_still_in_place(const ProfileInput& stored);

}  // namespace ascendtool::profile
