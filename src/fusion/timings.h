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

namespace ascendtool::fusion {

/// What a pipeline of the AI Core does.
enum class PipeWork : std::uint8_t { kCompute, kScalar, kMemory };

/// Means over an operator's rows in a profile.
struct Timing {
  double duration_us = 0;
  double busiest_ratio = 0;  ///< the largest share of that time for which one pipeline was busy; 0 if unknown
  PipeWork busiest_work = PipeWork::kCompute;
};

struct Timings {
  std::unordered_map<std::string_view, Timing> by_name;  ///< refers to the model's names
  std::vector<FileError> unreadable;                     ///< in whole or in part
  std::vector<std::string> warnings;
  std::set<std::string> missing_ratios;  ///< the columns that some file lacks
  bool has_ratios = false;               ///< some operator has a figure for some pipeline

  std::optional<Timing> of(const model::Operator& op) const;
};

/// `path` is a CSV, or a folder with `op_summary*.csv` or else `kernel_details*.csv` at any depth.
/// Throws an Error if no row that can be read names an operator of the model.
Timings read_timings(const std::string& path, const model::Model& model, Job& job);

}  // namespace ascendtool::fusion
