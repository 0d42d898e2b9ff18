#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "accuracy/replay/core/residual.h"

namespace ascendtool::replay {

/// A fused kernel keeps its scores in float32. Plain code rounds them to the output's type, after each of
/// these.
enum class ScoreRounding : std::uint8_t {
  kNone,
  kProductAndScaling,
  kScaledQueriesAndProduct,
  kScaledProduct
};
inline constexpr std::size_t kScoreRoundings = 4;

/// Describes softmax(scale query key' + mask) value. Each view has the axes batch, head, position and
/// feature.
struct Attention {
  static constexpr std::int64_t kAnyDistance = std::numeric_limits<std::int32_t>::max();

  TensorView output;
  TensorView query;
  TensorView key;  ///< It may have fewer heads, of which each then serves a group of the query's.
  TensorView value;
  double scale = 1;

  /// A mask of floats is added to the scores. Any other says which keys count.
  std::optional<TensorView> mask;
  bool mask_hides = false;  ///< a mask's true hides a key, as in torch_npu
  /// Query i sees the keys from i - keys_before to i + keys_after.
  std::int64_t keys_before = kAnyDistance;
  std::int64_t keys_after = kAnyDistance;

  /// If this is set, it changes one head of the queries or the keys before they meet.
  std::function<void(std::int64_t batch, Values& head)> prepare;
  ScoreRounding rounding = ScoreRounding::kNone;
};

/// Checks all queries of a short sequence, and a sample of a long one's with the first and the last.
Residual check_attention(const Inputs& inputs, const Attention& attention);

}  // namespace ascendtool::replay
