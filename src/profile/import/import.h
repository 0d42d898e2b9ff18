#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/model/cluster.h"

namespace ascendtool::profile {

struct ImportRequest {
  std::vector<std::string> paths;
  std::string store_path;
  Source preferred = Source::kDatabase;
  /// With more timelines than this, those that the store does not have yet are left for `parse_deferred`.
  std::size_t most_timelines = std::numeric_limits<std::size_t>::max();
  /// Tests make these small, to reach with small files what large ones do.
  std::size_t chunk_bytes = 512 << 10;
  std::size_t most_sorted_records = 1 << 20;
};

struct Import {
  Profile profile;
  std::size_t unchanged_entries = 0;
  std::size_t dropped_entries = 0;  ///< of earlier imports
};

/// Makes the store that of these paths. Progress is in bytes. Throws an Error, and leaves the store as it
/// was, if they hold nothing usable.
Import import_profiles(const ImportRequest& request, Job& job);

/// What an import would find, without a store: nothing is written but nameless files for sorting, in $TMPDIR.
Profile read_profiles(const std::vector<std::string>& paths, Source preferred, Job& job);

/// The part of the other processes of a job that has peers: they write rank files, and never the catalogue.
void help_import(const ImportRequest& request, Job& job);

}  // namespace ascendtool::profile
