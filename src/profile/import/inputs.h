#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profile/read/capture_files.h"
#include "profile/store/store.h"

// These functions tell what has become of the captures and cluster outputs that a store was made from.

namespace ascendtool::profile {

ProfileInput input_of_capture(const CaptureFiles& files, const std::string& location);

ProfileInput input_of_cluster_output(const std::string& output);

/// Says what has become of one input of a store.
struct InputMatch {
  enum Fate : std::uint8_t {
    kUnchanged,
    kChanged,  ///< Its place has other files, or files of which the store knows too little to tell.
    kMoved,    ///< Its files are at another location.
    kMissing,
  };

  ProfileInput stored;
  Fate fate = kMissing;
  const ProfileInput* found = nullptr;  ///< null if it is missing
};

/// Says what a copy counts as, while the stored input is still in its place.
enum class Copies : std::uint8_t { kOtherInputs, kMoves };

/// Returns a match for each stored input. No two have the same found input.
std::vector<InputMatch> match_inputs(std::vector<ProfileInput> stored, std::span<const ProfileInput> found,
                                     Copies copies);

/// Returns whether the input's location still has the files that were imported.
bool is_still_in_place(const ProfileInput& stored);

}  // namespace ascendtool::profile
