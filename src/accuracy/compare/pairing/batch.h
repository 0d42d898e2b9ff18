#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/request.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

struct BatchItem {
  std::string name;  ///< "device_model_step"
  std::string dump_path;
  std::string network_path;
};

/// The last step of each model below -m, with its JSON from the folder -f. Sorted by name. Throws an Error.
std::vector<BatchItem> find_batch(const Request& request, Job& job);

}  // namespace ascendtool::compare
