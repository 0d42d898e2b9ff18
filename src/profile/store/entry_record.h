#pragma once

#include <string>
#include <string_view>

#include "profile/model/entry.h"

namespace ascendtool::profile {

/// All of an entry as one blob, so that importing again need not read its files.
std::string encode_entry(const RankCapture& entry);
/// Throws an Error if it is damaged.
RankCapture decode_entry(std::string_view data);

}  // namespace ascendtool::profile
