#pragma once

#include <string>
#include <vector>

#include "support/tensor_dumps.h"

// One small language model, written in the ways in which ports write it. All have the same weights.
namespace ascendtool::test {

enum class TokenLayout : std::uint8_t { kBatchFirst, kSequenceFirst, kFlat, kFlatSequenceFirst };

/// The rows of a fused weight lie in `groups` groups, each with a piece of the parts in this order.
struct FusedOrder {
  std::string parts = "qkv";
  std::int64_t groups = 1;
};

struct TransformerStyle {
  TokenLayout layout = TokenLayout::kBatchFirst;
  std::int64_t batch = 2;
  std::int64_t length = 6;
  std::int64_t vocabulary = 64;  ///< the rows beyond 64 are padding

  bool is_fused = false;
  FusedOrder stored;             ///< of the fused weight; for split layers, it says which part each one got
  FusedOrder read;               ///< by the code that splits the fused output
  bool has_core = false;         ///< the attention between the projections is a module
  bool passes_residual = false;  ///< a layer returns (hidden, residual), and the next norm adds them

  // Faults
  bool rotates_wrongly = false;
  double key_gain = 1;
  bool has_tied_head = false;
};

/// The modules are `embed`, `layers.N` with `norm` and `attn`, `last_norm` and `head`. `attn` has `q`, `k`
/// and `v` or else `qkv`, and `out`.
std::vector<TensorCall> small_transformer(const TransformerStyle& style);

}  // namespace ascendtool::test
