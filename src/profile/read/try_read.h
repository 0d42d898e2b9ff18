#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "profile/model/capture.h"

namespace ascendtool::profile {

/// Runs `read`, and returns whether it succeeded. A FileError about `path` becomes a warning. Any other
/// error, such as a full disk, ends the import.
inline bool try_read(const std::string& path, std::vector<Warning>& warnings,
                     const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const FileError& error) {
    if (error.path() != path) throw;
    warn_once(warnings, {WarningCode::kUnreadable, path, error.cause()});
    return false;
  }
}

}  // namespace ascendtool::profile
