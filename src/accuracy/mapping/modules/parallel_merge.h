#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "accuracy/mapping/modules/tree/tree.h"

// These functions merge the dumps of a Megatron model that was split over ranks into one tree of the whole
// model.

namespace ascendtool::mapping {

struct Parallelism {
  std::size_t rank_count = 1;
  std::size_t tensor = 1;
  std::size_t pipeline = 1;
  std::size_t virtual_pipeline = 1;
  std::string order = "tp-cp-ep-dp-pp";
};

/// A replica is the ranks that hold one copy of the model. It lists the tensor-parallel ranks of each
/// pipeline stage.
using Replica = std::vector<std::vector<std::size_t>>;

/// Returns one replica for each data-parallel group. Throws an Error if the sizes do not fit each other.
std::vector<Replica> replicas_of(const Parallelism& parallelism);

struct RankTree {
  std::size_t rank = 0;
  ModuleTree tree;
};

/// Combines the statistics that differ between the shards of one stage, and stores them in the first shard's
/// tree.
void merge_shards(std::vector<RankTree>& shards);

/// Joins the stages into one tree, and numbers the layers consecutively. The shards of each stage must
/// already be merged.
ModuleTree merge_stages(const std::vector<std::vector<RankTree>>& stages, std::size_t virtual_pipeline);

/// The merge adds the rank to the name of an API call, as in "Torch.matmul_rank2". This function removes it.
std::string without_rank_mark(std::string_view api_stem);

}  // namespace ascendtool::mapping
