#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "base/parallel/job.h"
#include "model/model.h"
#include "profile/cost/pipes.h"

namespace ascendtool::fusion {

using profile::PipeWork;

/// These figures are the means over an operator's rows in a profile.
struct Timing {
  double duration_us = 0;
  double busiest_ratio = 0;  ///< the largest share of that time for which one pipeline was busy; 0 if unknown
  PipeWork busiest_work = PipeWork::kCompute;
};

struct Timings {
  std::unordered_map<std::string_view, Timing> by_name;  ///< keyed by views of the model's names
  std::vector<FileError> unreadable;                     ///< files that are unreadable in whole or in part
  std::vector<std::string> warnings;
  std::set<std::string> missing_ratios;  ///< the columns that some file lacks
  bool has_ratios = false;               ///< true if any operator has a ratio for any pipeline

  std::optional<Timing> of(const model::Operator& op) const;
};

/// `path` is a CSV, or a folder that has `op_summary*.csv` or else `kernel_details*.csv` at any depth. Throws
/// an Error if no readable row names an operator of the model.
Timings read_timings(const std::string& path, const model::Model& model, Job& job);

}  // namespace ascendtool::fusion
