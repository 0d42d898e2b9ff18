#pragma once

#include <optional>
#include <string>

#include "profile/model/cluster.h"
#include "profile/store/store.h"

// A store may have the only copy of a profile. These functions tell whether a new read of the same path has
// all that the earlier one had. A reason continues a sentence that starts with the path.

namespace ascendtool::profile {

struct CaptureRead {
  const RankCapture& capture;
  std::string file;  ///< the path of its rank file; empty if there is none
};

/// Returns false if the two reads have no timestamps to tell by.
bool is_another_run(const CaptureRead& earlier, const CaptureRead& now);

/// Returns why `now` must not replace `earlier`, or nothing if it may.
std::optional<std::string> reason_to_keep(const CaptureRead& earlier, const CaptureRead& now);

/// Does the same for the cluster that the store has imported from `stored_path`. If all its ranks are in the
/// store too, it is no only copy.
std::optional<std::string> reason_to_keep_cluster(Store& store, const std::string& stored_path,
                                                  const Cluster& now);

}  // namespace ascendtool::profile
