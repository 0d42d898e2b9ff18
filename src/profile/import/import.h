#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/model/cluster.h"
#include "profile/store/rank_reader.h"
#include "profile/store/store.h"

namespace ascendtool::profile {

/// `file` is null if the capture has no timeline and no tables. Any worker thread may call this.
using CaptureVisitor = std::function<void(const RankCapture&, std::span<const Call>, RankReader* file)>;

struct ImportRequest {
  std::vector<std::string> paths;
  std::string store_path;
  Source preferred = Source::kDatabase;
  /// If there are more timelines than this, those that the store lacks are left for `parse_deferred`.
  std::size_t max_timelines = std::numeric_limits<std::size_t>::max();
  /// Tests lower these two, so that small files take the same code paths as large ones.
  std::size_t chunk_bytes = 512 << 10;
  std::size_t max_sorted_records = 1 << 20;
  /// Unless this is set, the store loses nothing that the paths no longer hold.
  bool may_drop = false;
  /// If this is set, the tables of memory and of the host's statistics are left out, which saves time.
  bool reads_only_times = false;
  /// If set, this is called with what the paths hold, before the store is opened.
  std::function<void(std::span<const ProfileInput>)> before_opening;
  /// Without a store, this is called with each capture in place of storing it.
  CaptureVisitor visit;
};

struct Import {
  Profile profile;
  std::size_t unchanged_captures = 0;
  std::size_t kept_captures = 0;     ///< captures that stay as they were, because their files have less now
  std::size_t dropped_captures = 0;  ///< captures of earlier imports that were removed
  std::vector<std::string> input_files;
};

/// Updates the store so that it holds exactly the profiles at these paths. Progress is in bytes. If the paths
/// hold nothing usable, or lack a part of the store that may not be dropped, throws an Error and leaves the
/// store as it was.
Import import_profiles(const ImportRequest& request, Job& job);

/// Returns what an import would find, without a store. It writes only nameless files for sorting, in $TMPDIR.
Profile read_profiles(const std::vector<std::string>& paths, Source preferred, const CaptureVisitor& visit,
                      Job& job);

/// The other processes of an MPI job call this. They write rank files, and never the catalogue.
void help_import(const ImportRequest& request, Job& job);

}  // namespace ascendtool::profile
