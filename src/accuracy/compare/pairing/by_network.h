#pragma once

#include <memory>

#include "accuracy/compare/pairing/pairing.h"
#include "accuracy/mapping/operators/network.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

struct NetworkInputs {
  std::string network_path;
  std::shared_ptr<const mapping::Network> network;
  std::shared_ptr<const dump::DumpFolder> target;
  std::shared_ptr<const dump::DumpFolder> golden;
};

/// Pairs each dumped tensor with the golden that the network names for it. Throws an Error.
std::unique_ptr<Pairing> pair_by_network(NetworkInputs inputs, const Request& request, Job& job);

}  // namespace ascendtool::compare
