#pragma once

#include <optional>
#include <vector>

#include "profile/advice/advice.h"
#include "profile/store/store.h"

namespace ascendtool::profile {

struct RunRank {
  std::optional<Rank> rank;
  std::optional<StoredCapture> stored;  ///< none if it is known only from an output of msprof-analyze
  std::vector<Step> steps;

  /// Returns whether it has a file of kernels or events, or will have one when it is parsed.
  bool has_details() const;
  double mean_ns(std::int64_t (*time_of)(const Step&)) const;
  /// Returns the mean time of a step in which it does not communicate.
  double load_ns() const;
};

/// Holds the ranks that ran together, and the choice of the one to advise on.
struct ProfiledRun {
  std::vector<RunRank> ranks;
  std::optional<std::int64_t> cluster_id;
  Cluster cluster;  ///< It has only the stages and the findings.
  std::size_t subject = 0;
  /// If the subject or its stage is slow, this is a healthy rank to compare it with.
  std::optional<std::size_t> peer;
  std::size_t other_captures = 0;  ///< the captures of other runs

  /// Returns the finding that names the subject, or null.
  const Delay* delay_among(const std::vector<Delay>& delays) const;
  /// Returns null if the rank is in no stage.
  const Ranks* stage_of(std::optional<Rank> rank) const;
};

/// Throws an Error if the store lacks what the request names.
ProfiledRun choose_run(Store& store, const AdviceRequest& request);

}  // namespace ascendtool::profile
