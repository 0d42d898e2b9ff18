#pragma once

#include <memory>
#include <string>
#include <vector>

#include "accuracy/mapping/operators/network.h"
#include "accuracy/mapping/operators/pairing.h"

// `plan_pairings` chooses among these ways to pair tensors. Each of them may throw an Error.

namespace ascendtool::mapping {

struct NetworkInputs {
  std::string network_path;
  std::shared_ptr<const Network> network;
  std::shared_ptr<const dump::DumpFolder> target;
  std::shared_ptr<const dump::DumpFolder> golden;
};

/// Pairs each dumped tensor with the golden that the network names for it.
std::unique_ptr<Pairing> pair_by_network(NetworkInputs inputs, const PairingRequest& request, Job& job);

/// Pairs two device runs by the operator names in their file names.
std::unique_ptr<Pairing> pair_by_stem(dump::DumpFolder target, dump::DumpFolder golden,
                                      const PairingRequest& request);

/// Pairs plain tensor files by the keys in their names, or as --pairs says.
std::unique_ptr<Pairing> pair_plain_folders(const PairingRequest& request, Job& job);

/// Pairs two files, or a checkpoint in one file with one in a folder.
std::unique_ptr<Pairing> pair_with_file(const PairingRequest& request, Job& job);

struct BatchItem {
  std::string name;  ///< "device_model_step"
  std::string dump_path;
  std::string network_path;
};

struct Batch {
  std::vector<BatchItem> items;  ///< sorted by name
  std::vector<Gap> gaps;
};

/// Finds the last step of each model below -m, and its network in the folder -f.
Batch find_batch(const PairingRequest& request, Job& job);

}  // namespace ascendtool::mapping
