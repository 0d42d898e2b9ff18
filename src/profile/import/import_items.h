#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "profile/import/import.h"
#include "profile/read/capture_files.h"
#include "profile/store/store_writer.h"

// These functions read captures into their rank files, on all threads and processes of a job.

namespace ascendtool::profile {

struct ImportItem {
  std::size_t position = 0;  ///< the index among the captures that were found
  CaptureFiles files;
  CaptureKey key;
  std::uint64_t bytes = 0;
};

struct ImportedCapture {
  RankCapture capture;
  /// This is absent if the capture has no data, and empty if there is no store.
  std::optional<PreparedCapture> prepared;
};

/// Imports one item in this process. Calls `advance` with each further number of bytes that it has read.
ImportedCapture import_item(const ImportItem& item, const ImportRequest& request, Workers& workers,
                            const std::function<void(std::size_t bytes)>& advance);

/// Calls `take` for each item, from any thread. Progress is in bytes.
void import_items(const std::vector<ImportItem>& items, const ImportRequest& request, Job& job,
                  const std::function<void(const ImportItem&, ImportedCapture)>& take);

}  // namespace ascendtool::profile
