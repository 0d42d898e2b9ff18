#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/parallel/workers.h"

namespace ascendtool::profile {

/// Each is called on any worker.
struct ParsingListener {
  /// May throw, to stop all parsing.
  std::function<void(std::int64_t entry, double share_done)> advanced;
  /// `failure` is empty if the store has the entry now.
  std::function<void(std::int64_t entry, const std::string& failure)> ended;
};

/// Reads the whole of those entries that an import deferred, from where the catalogue says that they are.
/// Throws a FileError if the store cannot be written, and a StoreIsBusy before it has done anything.
void parse_deferred(const std::string& store_path, const std::vector<std::int64_t>& entries, Workers& workers,
                    const ParsingListener& listener);

}  // namespace ascendtool::profile
