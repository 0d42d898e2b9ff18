#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/read/capture_files.h"

namespace ascendtool::profile {

struct Fingerprint {
  std::string text;  ///< It changes whenever reading the files could give another result.
  std::uint64_t bytes = 0;
};

Fingerprint fingerprint_of(const CaptureFiles& files, Source preferred);

/// Returns sixteen hexadecimal digits, which are the same on every machine.
std::string stable_hash_of(std::string_view text);

}  // namespace ascendtool::profile
