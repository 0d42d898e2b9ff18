#include <algorithm>
#include <array>
#include <cmath>

#include "accuracy/replay/formulas/attention.h"
#include "accuracy/replay/formulas/formulas.h"
#include "accuracy/replay/formulas/row_functions.h"

// These formulas turn the arguments of each kind of attention into one Attention.

namespace ascendtool::replay {
namespace {

/// Large scores magnify the rounding of the queries and keys, which a dump of modules does not show.
constexpr double kCoreSlack = 4;

double usual_scale(const TensorView& query) {
  return 1 / std::sqrt(static_cast<double>(extent_of(query, -1)));
}

/// The layout has a letter for each axis: Batch, Sequence, Number of heads, Depth of a head, or Hidden for
/// all heads together.
TensorView in_head_order(const TensorView& view, std::string_view layout, std::int64_t depth) {
  if (layout == "BNSD") return view;
  if (layout == "BSND") return permute(view, {0, 2, 1, 3});
  require_fit((layout == "BSH" || layout == "SBH") && depth > 0);
  const TensorView heads = with_shape(view, {extent_of(view, 0), extent_of(view, 1), -1, depth});
  return permute(
      heads, layout == "BSH" ? std::vector<std::size_t>{0, 2, 1, 3} : std::vector<std::size_t>{1, 2, 0, 3});
}

Attention npu_attention(const Inputs& inputs, std::int64_t heads, std::string_view layout, double scale) {
  require_fit(heads > 0);
  const std::int64_t depth = extent_of(inputs.tensor("query"), -1) / heads;
  const auto arranged = [&](const TensorView& view) { return in_head_order(view, layout, depth); };
  Attention attention{arranged(inputs.output), arranged(inputs.tensor("query")),
                      arranged(inputs.tensor("key")), arranged(inputs.tensor("value")), scale};
  attention.mask_hides = true;
  enum SparseMode : std::uint8_t { kDefaultMask, kWholeMask, kLeftUpCausal, kRightDownCausal };
  const std::int64_t mode = inputs.integer("sparse_mode", kDefaultMask);
  require_fit(mode >= kDefaultMask && mode <= kRightDownCausal);
  // Without a mask the kernel ignores the mode. The mask of a causal mode is a small one of a fixed size.
  const TensorView* const mask = inputs.find_tensor("atten_mask");
  if (mask == nullptr) return attention;
  if (mode <= kWholeMask)
    attention.mask =
        mask->shape.size() == 3 ? with_shape(*mask, {mask->shape[0], 1, mask->shape[1], -1}) : *mask;
  if (mode == kLeftUpCausal) attention.keys_after = 0;
  if (mode == kRightDownCausal)
    attention.keys_after = extent_of(attention.key, 2) - extent_of(attention.query, 2);
  return attention;
}

/// Returns what applies the module's rotary embedding to the first features of a head. Hugging Face's code
/// rounds each product, while a fused kernel rounds only their sum.
std::function<void(std::int64_t, Values&)> rotary_embedding(const Inputs& inputs, const Shape& queries) {
  const std::int64_t width = extent_of(inputs.tensor("cos"), -1);
  require_fit(width <= queries[3]);
  const auto table = [&](std::string_view name) {
    return broadcast(inputs.tensor(name), {queries[0], queries[2], width});
  };
  return [cos = table("cos"), sin = table("sin"), width, depth = queries[3], type = inputs.output.type,
          pairs_neighbours = inputs.pick_setting(2) == 1,
          rounds_products = inputs.pick_method(2) == 0](std::int64_t batch, Values& head) {
    require_fit(head.size() == cos.shape[1] * depth);
    auto features = Eigen::ArrayXXf::Map(head.data(), depth, cos.shape[1]).topRows(width);
    // Reshaping the block itself would cost a division for each element.
    const Values given = features.eval().reshaped();
    const Values first = given * read_all(matrix_at(cos, batch));
    const Values second = rotated(given, width, pairs_neighbours) * read_all(matrix_at(sin, batch));
    const Values sum =
        rounded_to(type, rounds_products ? Values(rounded_to(type, first) + rounded_to(type, second))
                                         : Values(first + second));
    features = sum.reshaped(width, features.cols());
  };
}

std::int64_t pick_head_depth(const Inputs& inputs, std::int64_t hidden) {
  std::vector<std::int64_t> depths;
  const auto offer = [&](std::int64_t depth) {
    if (hidden % depth == 0 && std::ranges::count(depths, depth) == 0) depths.push_back(depth);
  };
  // A rotary embedding covers a head, or a half or a quarter of it.
  if (const TensorView* cos = inputs.find_tensor("cos")) {
    for (const std::int64_t factor : {1, 2, 4}) offer(factor * extent_of(*cos, -1));
  } else {
    for (const std::int64_t depth : {64, 128, 32, 80, 96, 16, 48, 72, 256, 8}) offer(depth);
  }
  require_fit(!depths.empty());
  return depths[inputs.pick_setting(depths.size())];
}

/// Returns the queries, keys and values of a module whose result has the shape `heads`, in the layout BSND.
std::array<TensorView, 3> projections_of(const Inputs& inputs, const Shape& heads) {
  const std::int64_t count = heads[2];
  const std::int64_t depth = heads[3];
  const auto by_head = [&](std::string_view name, std::int64_t width) {
    return with_shape(inputs.tensor(name), {heads[0], heads[1], -1, width});
  };
  if (!inputs.has("qkv")) return {by_head("query", depth), by_head("key", depth), by_head("value", depth)};
  // One projection gives all queries, then all keys and all values, or else the three for each head in turn.
  if (inputs.pick_setting(2) == 1) {
    const TensorView all = by_head("qkv", 3 * depth);
    return {slice(all, 3, 0, depth), slice(all, 3, depth, depth), slice(all, 3, 2 * depth, depth)};
  }
  const TensorView all = by_head("qkv", depth);
  const std::int64_t keys = (all.shape[2] - count) / 2;
  return {slice(all, 2, 0, count), slice(all, 2, count, keys), slice(all, 2, count + keys, keys)};
}

}  // namespace

Residual check_dot_product_attention(const Inputs& inputs) {
  require_fit(inputs.number("dropout_p", 0) == 0);
  const auto with_four_axes = [](const TensorView& view) {
    Shape shape = view.shape;
    if (shape.size() < 4) shape.insert(shape.begin(), 4 - shape.size(), 1);
    return with_shape(view, shape);
  };
  const TensorView& query = inputs.tensor("query");
  Attention attention{with_four_axes(inputs.output), with_four_axes(query),
                      with_four_axes(inputs.tensor("key")), with_four_axes(inputs.tensor("value")),
                      inputs.number("scale", usual_scale(query))};
  if (inputs.has("attn_mask")) attention.mask = inputs.tensor("attn_mask");
  if (inputs.flag("is_causal")) attention.keys_after = 0;
  return check_attention(inputs, attention);
}

Residual check_fusion_attention(const Inputs& inputs) {
  require_fit(inputs.number("keep_prob", 1) == 1 && !inputs.has("pse") && !inputs.has("padding_mask"));
  return check_attention(inputs, npu_attention(inputs, inputs.integer("head_num", 0),
                                               inputs.word("input_layout", ""), inputs.number("scale", 1)));
}

Residual check_flash_attention(const Inputs& inputs) {
  return check_attention(
      inputs, npu_attention(inputs, inputs.integer("num_heads", 1), inputs.word("input_layout", "BSH"),
                            inputs.number("scale_value", 1)));
}

Residual check_attention_core(const Inputs& inputs) {
  const TensorView& output = inputs.output;
  // A step of generation attends to a cache that no dump has.
  require_fit(output.shape.size() == 3 && output.shape[1] > 1);
  const TensorView heads =
      with_shape(output, {output.shape[0], output.shape[1], -1, pick_head_depth(inputs, output.shape[2])});
  const auto [query, key, value] = projections_of(inputs, heads.shape);
  const auto arranged = [](const TensorView& view) { return in_head_order(view, "BSND", 0); };
  const double usual = usual_scale(heads);
  Attention attention{arranged(heads), arranged(query), arranged(key), arranged(value),
                      inputs.dial({"scale", usual, usual / 32, usual * 32})};
  if (inputs.has("mask")) {
    attention.mask = inputs.tensor("mask");
  } else if (inputs.pick_setting(2) == 0) {
    attention.keys_after = 0;
  }
  attention.rounding = static_cast<ScoreRounding>(inputs.pick_method(kScoreRoundings));
  if (inputs.has("cos")) attention.prepare = rotary_embedding(inputs, attention.query.shape);
  Residual residual = check_attention(inputs, attention);
  residual.slack = kCoreSlack;
  return residual;
}

}  // namespace ascendtool::replay
