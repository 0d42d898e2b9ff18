#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "profile/import/import.h"
#include "profile/read/capture_files.h"
#include "profile/store/store_writer.h"

// Reading entries into their rank files, on all threads and processes of a job.

namespace ascendtool::profile {

struct ImportItem {
  std::size_t position = 0;  ///< among the entries that were found
  EntryFiles files;
  EntryKey key;
  std::uint64_t bytes = 0;
};

struct ImportedEntry {
  RankCapture entry;
  std::optional<PreparedEntry> prepared;  ///< none if it has no data, and empty if there is no store
};

/// On this process. `advance` is told of more bytes of its trace or database that are done.
ImportedEntry import_item(const ImportItem& item, const ImportRequest& request, Workers& workers,
                          const std::function<void(std::size_t bytes)>& advance);

/// Calls `take` for each, from any thread. Progress is in bytes.
void import_items(const std::vector<ImportItem>& items, const ImportRequest& request, Job& job,
                  const std::function<void(const ImportItem&, ImportedEntry)>& take);

}  // namespace ascendtool::profile
