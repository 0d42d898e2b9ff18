#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ascendtool::profile {

/// Describes something that one fused call does, and that eager code spells out in several kernels.
struct ChainFamily {
  std::string_view word;
  std::string_view name;
  std::string_view npu_remedy;
  std::string_view gpu_remedy;
};

/// Says how the cost of the fused call is estimated.
enum class FusedCost : std::uint8_t {
  kPasses,    ///< It moves the chain's largest tensor a number of times.
  kProducts,  ///< It does the chain's products, and moves little.
  kShare,     ///< The shapes are lists, so it takes a share of the chain's time.
  kOnce,      ///< All repeats have the same result, so only one is needed.
};

struct KnownChain {
  std::string_view family;
  /// This is a sequence pattern over the words of cost/operations.cpp, in which `any` is any streaming
  /// operation. Copies and fills may lie anywhere. An `mm` must be there, but stays a kernel of its own.
  std::string_view shape;
  double figure = 0;  ///< the passes or the share
  bool is_backward = false;
  FusedCost cost = FusedCost::kPasses;
};

/// Where two chains start at one kernel, the earlier row wins.
std::span<const KnownChain> known_chains();
/// The word must be known.
const ChainFamily& chain_family(std::string_view word);

inline constexpr std::string_view kLossFamily = "loss";
inline constexpr std::string_view kOptimiserFamily = "optimiser";
inline constexpr std::string_view kTablesFamily = "rotary_tables";
/// These four have no pattern. They take what the known chains leave.
inline constexpr std::string_view kUnnamedFamily = "chain";
inline constexpr std::string_view kCastFamily = "casts";
inline constexpr std::string_view kCopyFamily = "copies";
inline constexpr std::string_view kTransDataFamily = "transdata";

}  // namespace ascendtool::profile
