#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/parallel/workers.h"

namespace ascendtool::profile {

/// Both functions may be called on any worker thread.
struct ParsingListener {
  /// It may throw to stop all parsing.
  std::function<void(std::int64_t capture_id, double share_done)> advanced;
  /// `failure` is empty if the store now has the whole capture.
  std::function<void(std::int64_t capture_id, const std::string& failure)> ended;
};

/// Reads the captures that an import deferred, from the paths in the catalogue. Throws a FileError if the
/// store cannot be written. Throws a StoreIsBusy, before changing anything, if another import holds the
/// store.
void parse_deferred(const std::string& store_path, const std::vector<std::int64_t>& capture_ids,
                    Workers& workers, const ParsingListener& listener);

}  // namespace ascendtool::profile
