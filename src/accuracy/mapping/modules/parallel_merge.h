#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/mapping/modules/tree.h"

// The dumps of a Megatron model that was split over ranks, as the tree of the whole model.

namespace ascendtool::mapping {

struct Parallelism {
  std::size_t rank_count = 1;
  std::size_t tensor = 1;
  std::size_t pipeline = 1;
  std::size_t virtual_pipeline = 1;
  std::string order = "tp-cp-ep-dp-pp";
};

/// The ranks that hold one copy of the model: for each pipeline stage, those of its tensor-parallel shards.
using Replica = std::vector<std::vector<std::size_t>>;

/// One for each data-parallel group. Throws an Error if the sizes do not fit each other.
std::vector<Replica> replicas_of(const Parallelism& parallelism);

struct RankTree {
  std::size_t rank = 0;
  ModuleTree tree;
};

/// Combines the statistics that differ between the shards of one stage, in the tree of the first.
void merge_shards(std::vector<RankTree>& shards);

/// Grafts the stages, whose shards have been merged, into one tree with the layers numbered through.
ModuleTree merge_stages(const std::vector<std::vector<RankTree>>& stages, std::size_t virtual_pipeline);

/// The merge tells the API calls of different ranks apart: "Torch.matmul_rank2". This takes the mark off.
std::string without_rank_mark(std::string_view api_stem);

}  // namespace ascendtool::mapping
