#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "accuracy/replay/replay_fixture.h"
#include "base/text/text.h"

namespace ascendtool::test {
namespace {

class ReplayFormulas : public ReplayFixture {};

using RealFunction = double (*)(double);

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

TEST_F(ReplayFormulas, ActivationsAndTheirDerivatives) {
  const std::vector<std::pair<std::string, RealFunction>> activations{
      {"Functional.relu", [](double x) { return std::max(x, 0.0); }},
      {"Module.ReLU6", [](double x) { return std::clamp(x, 0.0, 6.0); }},
      {"Functional.hardtanh", [](double x) { return std::clamp(x, -1.0, 1.0); }},
      {"Functional.leaky_relu", [](double x) { return std::max(x, 0.01 * x); }},
      {"Tensor.sigmoid", logistic},
      {"Mint.tanh", [](double x) { return std::tanh(x); }},
      {"Module.SiLUActivation", [](double x) { return x * logistic(x); }},
      {"Functional.gelu", [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }},
      {"Module.NewGELUActivation",
       [](double x) { return x * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))) / 2; }},
      {"NPU.npu_fast_gelu", [](double x) { return x * logistic(1.702 * x); }},
      {"Functional.hardsigmoid", [](double x) { return std::clamp(x + 3, 0.0, 6.0) / 6; }},
      {"Cell.HSwish", [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }},
      {"Functional.mish", [](double x) { return x * std::tanh(std::log1p(std::exp(x))); }}};
  const Array input =
      random({500}, ElementType::kFloat32).changed([](std::int64_t, double x) { return 3 * x; });
  const Array gradient = random({500}, ElementType::kFloat32);
  for (const auto& activation : activations) {
    const RealFunction function = activation.second;
    EXPECT_TRUE(fits(activation.first, {{"0", input}},
                     input.changed([&](std::int64_t, double x) { return function(x); })));
    const Array slopes = input.changed([&](std::int64_t i, double x) {
      return gradient[i] * (function(x + 1e-6) - function(x - 1e-6)) / 2e-6;
    });
    EXPECT_TRUE(fits(activation.first, {{"0", input}}, slopes, gradient));
  }
}

TEST_F(ReplayFormulas, ElementwiseCallsBroadcastTensorsAndNumbers) {
  const Array x = random({4, 30}).changed([](std::int64_t, double value) { return 0.5 + std::fabs(value); });
  const Array y = random({4, 1}).changed([](std::int64_t, double value) { return 1 + std::fabs(value); });
  const std::vector<std::pair<std::string, double (*)(double, double)>> calls{
      {"Tensor.__iadd__", [](double a, double b) { return a + b; }},
      {"Torch.sub", [](double a, double b) { return a - b; }},
      {"Tensor.__rsub__", [](double a, double b) { return b - a; }},
      {"Tensor.mul_", [](double a, double b) { return a * b; }},
      {"Tensor.__truediv__", [](double a, double b) { return a / b; }},
      {"Tensor.pow", [](double a, double b) { return std::pow(a, b); }},
      {"Torch.minimum", [](double a, double b) { return std::min(a, b); }}};
  for (const auto& each : calls) {
    EXPECT_TRUE(fits(each.first, {{"0", x}, {"1", y}},
                     x.changed([&](std::int64_t i, double a) { return each.second(a, y[i / 30]); })));
    EXPECT_TRUE(fits(each.first, {{"0", x}, {"1", "2"}},
                     x.changed([&](std::int64_t, double a) { return each.second(a, 2); })));
  }
  EXPECT_TRUE(
      fits("Torch.rsqrt", {{"0", x}}, x.changed([](std::int64_t, double a) { return 1 / std::sqrt(a); })));
  EXPECT_TRUE(fits("Tensor.to", {{"0", x.as(ElementType::kFloat32)}, {"1", "torch.bfloat16"}}, x));
  const Array mask =
      array_of({30}, [](std::int64_t i) { return static_cast<double>(i % 2); }, ElementType::kBool);
  EXPECT_TRUE(fits("Tensor.masked_fill", {{"0", x}, {"1", mask}, {"2", "-3e38"}},
                   x.changed([](std::int64_t i, double a) { return i % 2 == 1 ? -3e38 : a; })));
}

/// Returns `of(row, column)` for each element of an array whose rows have `width` elements.
Array by_rows(const Array& array, std::int64_t width,
              const std::function<double(std::span<const double>, std::size_t)>& of) {
  return array.changed([&](std::int64_t i, double) {
    return of(std::span(array.values)
                  .subspan(static_cast<std::size_t>(i / width * width), static_cast<std::size_t>(width)),
              static_cast<std::size_t>(i % width));
  });
}

double mean_of_terms(std::span<const double> row, const std::function<double(double)>& term) {
  return std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(), term) /
         static_cast<double>(row.size());
}

double standardised(std::span<const double> row, std::size_t column, double epsilon) {
  const double mean = mean_of_terms(row, std::identity());
  return (row[column] - mean) /
         std::sqrt(mean_of_terms(row, [&](double x) { return (x - mean) * (x - mean); }) + epsilon);
}

TEST_F(ReplayFormulas, NormsSoftmaxAndReductions) {
  const Array x = random({1, 4, 24});
  const Array weight = random({24});
  const Array of_channels = random({4});
  const auto scaled_by = [](const Array& array, const Array& factors, std::int64_t step) {
    return array.changed(
        [&](std::int64_t i, double value) { return value * factors[i / step % factors.shape[0]]; });
  };
  const auto centred = [&](std::int64_t width) {
    return by_rows(x, width, [](auto row, std::size_t i) { return standardised(row, i, 0.1); });
  };
  EXPECT_TRUE(fits("Functional.layer_norm", {{"0", x}, {"1.0", "24"}, {"2", weight}, {"4", "0.1"}},
                   scaled_by(centred(24), weight, 1)));
  EXPECT_TRUE(fits("Functional.group_norm", {{"0", x}, {"1", "2"}, {"2", of_channels}, {"4", "0.1"}},
                   scaled_by(centred(48), of_channels, 24)));
  EXPECT_TRUE(fits("Functional.batch_norm", {{"0", x}, {"3", of_channels}, {"5", "true"}, {"7", "0.1"}},
                   scaled_by(centred(24), of_channels, 24)));
  const Array by_rms = by_rows(x, 24, [](auto row, std::size_t i) {
    return row[i] / std::sqrt(mean_of_terms(row, [](double v) { return v * v; }));
  });
  EXPECT_TRUE(fits("NPU.npu_rms_norm", {{"0", x}, {"1", weight}}, scaled_by(by_rms, weight, 1)));
  EXPECT_TRUE(fits("Module.GemmaRMSNorm", {{"input", x}, {"weight", weight}},
                   by_rms.changed([&](std::int64_t i, double v) { return v * (1 + weight[i % 24]); })));
  EXPECT_TRUE(fits("Tensor.softmax", {{"0", x}, {"dim", "-1"}}, by_rows(x, 24, [](auto row, std::size_t i) {
                     return std::exp(row[i]) / 24 / mean_of_terms(row, [](double v) { return std::exp(v); });
                   })));
  EXPECT_TRUE(fits("Mint.sum", {{"0", x}, {"axis", "1"}}, array_of({1, 24}, [&](std::int64_t i) {
                     return x[i] + x[i + 24] + x[i + 48] + x[i + 72];
                   })));
  EXPECT_TRUE(fits("NPU.npu_swiglu", {{"0", x}}, array_of({1, 4, 12}, [&](std::int64_t i) {
                     const double gate = x[i / 12 * 24 + i % 12];
                     return gate * logistic(gate) * x[i / 12 * 24 + i % 12 + 12];
                   })));
  const Array sines = random({24});
  EXPECT_TRUE(fits("NPU.npu_rotary_mul", {{"0", x}, {"1", weight}, {"2", sines}},
                   by_rows(x, 24, [&](auto row, std::size_t i) {
                     return row[i] * weight.values[i] +
                            (i < 12 ? -row[i + 12] : row[i - 12]) * sines.values[i];
                   })));
  const Array indexes =
      array_of({3}, [](std::int64_t i) { return static_cast<double>(3 - i); }, ElementType::kInt64);
  const Array table{{4, 24}, x.values};
  EXPECT_TRUE(fits("Functional.embedding", {{"0", indexes}, {"1", table}},
                   array_of({3, 24}, [&](std::int64_t i) { return table[(3 - i / 24) * 24 + i % 24]; })));
}

TEST_F(ReplayFormulas, AModuleGetsItsSettingsFromTheGolden) {
  const Array x = random({6, 16}).changed([](std::int64_t, double value) { return value / 100; });
  const auto norm = [&](double epsilon) {
    return call("Module.LayerNorm", {{"input", x}},
                by_rows(x, 16, [&](auto row, std::size_t i) { return standardised(row, i, epsilon); }));
  };
  EXPECT_LT(replayed(norm(1e-6)).residual, 0.005);
  EXPECT_LT(replayed(norm(1e-6), norm(1e-6)).residual, 0.005);
  const replay::Replay other = replayed(norm(1e-5), norm(1e-6));
  EXPECT_GT(other.residual, 0.03);
  EXPECT_EQ(other.trust, replay::Trust::kCertain);
  // No usual epsilon fits this one, which is no fault of the kernel.
  EXPECT_EQ(replayed(norm(0.3), norm(0.3)).residual, std::nullopt);
  EXPECT_EQ(replayed(norm(0.3)).trust, replay::Trust::kIfGoldenFits);
}

TEST_F(ReplayFormulas, NoSettingExcusesANan) {
  const Array x = random({6, 16});
  EXPECT_EQ(replayed(call("Module.LayerNorm", {{"input", x}}, x.changed([](std::int64_t, double) {
              return NAN;
            }))).trust,
            replay::Trust::kCertain);
}

TEST_F(ReplayFormulas, ABatchNormModuleGetsItsStatisticsFromTheGolden) {
  const auto norm = [&](double gain) {
    const Array x = random({2, 3, 20});
    return call("Module.BatchNorm1d", {{"input", x}}, x.changed([&](std::int64_t i, double value) {
      return gain * (value * static_cast<double>(1 + i / 20 % 3) - 0.5);
    }));
  };
  EXPECT_LT(replayed(norm(1), norm(1)).residual, 0.005);
  EXPECT_NEAR(replayed(norm(1.03), norm(1)).pattern.gain, 1.03, 0.004);
}

TEST_F(ReplayFormulas, RunningStatisticsThatNearlyEqualABatchsAreNotTakenForTraining) {
  const auto norm = [&](double spread) {
    const Array x = array_of(
        {2, 3, 20}, [&](std::int64_t i) { return i % 2 == 0 ? spread : -spread; }, ElementType::kFloat32);
    return call("Module.BatchNorm1d", {{"input", x}},
                x.changed([](std::int64_t, double value) { return 1.002 * value; }));
  };
  EXPECT_LT(replayed(norm(1.02), norm(1)).residual.value(), 1e-5);
}

/// The arrays have the axes batch, position, head and feature, and the keys have one head.
Array causal_attention(const Array& query, const Array& key, const Array& value) {
  const std::int64_t heads = query.shape[2];
  const std::int64_t depth = query.shape[3];
  return query.changed([&](std::int64_t i, double) {
    double sum = 0;
    double shares = 0;
    for (std::int64_t position = 0; position <= i / depth / heads; ++position) {
      double score = 0;
      for (std::int64_t k = 0; k < depth; ++k)
        score += query[i / depth * depth + k] * key[position * depth + k];
      shares += std::exp(score / 4);
      sum += std::exp(score / 4) * value[position * depth + i % depth];
    }
    return sum / shares;
  });
}

TEST_F(ReplayFormulas, AttentionInEachLayout) {
  const Array query = random({1, 11, 2, 16});
  const Array key = random({1, 11, 1, 16});
  const Array value = random({1, 11, 1, 16});
  const Array output = causal_attention(query, key, value);
  const auto by_head = [](const Array& array) {
    const std::int64_t heads = array.shape[2];
    return array_of({1, heads, 11, 16},
                    [&](std::int64_t i) { return array[(i / 16 % 11 * heads + i / 176) * 16 + i % 16]; });
  };
  const auto joined = [](const Array& array) { return Array{{1, 11, array.shape[2] * 16}, array.values}; };
  const auto mask = [](bool hides) {
    return array_of(
        {11, 11}, [&](std::int64_t i) { return (i % 11 > i / 11) == hides ? 1 : 0; }, ElementType::kBool);
  };
  const auto with = [&](const std::function<Array(const Array&)>& layout, Named more) {
    more.insert(more.end(), {{"query", layout(query)}, {"key", layout(key)}, {"value", layout(value)}});
    return more;
  };
  EXPECT_TRUE(fits("Functional.scaled_dot_product_attention", with(by_head, {{"is_causal", "true"}}),
                   by_head(output)));
  EXPECT_TRUE(fits("Functional.scaled_dot_product_attention", with(by_head, {{"attn_mask", mask(false)}}),
                   by_head(output)));
  EXPECT_TRUE(fits("NPU.npu_fusion_attention",
                   with(joined, {{"3", "2"}, {"4", "BSH"}, {"atten_mask", mask(true)}, {"scale", "0.25"}}),
                   joined(output)));
  EXPECT_TRUE(fits("NPU.npu_prompt_flash_attention",
                   with(std::identity(), {{"num_heads", "2"},
                                          {"input_layout", "BSND"},
                                          {"atten_mask", mask(true)},
                                          {"sparse_mode", "2"},
                                          {"scale_value", "0.25"}}),
                   output));
  EXPECT_TRUE(fits("." + std::string(replay::kAttentionCore), with(joined, {}), joined(output)));
}

/// GPT-NeoX needs the last choice of the head's depth and of the projection's order.
TEST_F(ReplayFormulas, AnAttentionModuleWithInterleavedHeadsAndAPartialRotaryEmbedding) {
  constexpr std::int64_t kTokens = 11;
  constexpr std::int64_t kDepth = 16;
  const Array qkv = random({1, kTokens, 2 * 3 * kDepth});
  const auto part = [&](std::int64_t which, std::int64_t head) {
    return array_of({1, kTokens, 1, kDepth}, [&](std::int64_t i) {
      const std::int64_t at = ((i / kDepth * 2 + head) * 3 + which) * kDepth + i % kDepth;
      // The odd tokens' first four features are turned by half a circle.
      return which < 2 && i % kDepth < 4 && i / kDepth % 2 == 1 ? -qkv[at] : qkv[at];
    });
  };
  const std::array heads{causal_attention(part(0, 0), part(1, 0), part(2, 0)),
                         causal_attention(part(0, 1), part(1, 1), part(2, 1))};
  const Array output = array_of({1, kTokens, 2 * kDepth}, [&](std::int64_t i) {
    return heads[static_cast<std::size_t>(i / kDepth % 2)][i / (2 * kDepth) * kDepth + i % kDepth];
  });
  const Array cos = array_of({1, kTokens, 4}, [](std::int64_t i) { return i / 4 % 2 == 1 ? -1 : 1; });
  const Array sin = array_of({1, kTokens, 4}, [](std::int64_t) { return 0; });
  EXPECT_TRUE(
      fits("." + std::string(replay::kAttentionCore), {{"qkv", qkv}, {"cos", cos}, {"sin", sin}}, output));
}

TEST_F(ReplayFormulas, AnAttentionModuleMayScaleItsQueriesBeforeTheProduct) {
  // With a depth of 32 the scale is no power of two, so that it changes the rounding.
  constexpr std::int64_t kTokens = 24;
  constexpr std::int64_t kDepth = 32;
  const auto large = [&] {
    return random({1, kTokens, kDepth}).changed([](std::int64_t, double x) { return 4 * x; });
  };
  const Array query = large();
  const Array key = large();
  const Array value = random({1, kTokens, kDepth});
  const Array scaled = query.changed([](std::int64_t, double x) { return x / std::sqrt(kDepth); });
  const Array scores = linear_of(scaled, Array{{kTokens, kDepth}, key.values});
  const Array output = value.changed([&](std::int64_t i, double) {
    double sum = 0;
    double shares = 0;
    for (std::int64_t position = 0; position < kTokens; ++position) {
      const double share = std::exp(scores[i / kDepth * kTokens + position]);
      shares += share;
      sum += share * value[position * kDepth + i % kDepth];
    }
    return sum / shares;
  });
  EXPECT_TRUE(fits("." + std::string(replay::kAttentionCore),
                   {{"query", query}, {"key", key}, {"value", value}}, output));
}

/// OLMo 2 rounds its rotary embedding once. Only the second head has scores that are large enough to show it.
TEST_F(ReplayFormulas, AMethodThatFitsOnlyTheFirstHeadIsGivenUp) {
  constexpr std::int64_t kTokens = 32;
  constexpr std::int64_t kDepth = 16;
  const auto is_second = [](std::int64_t i) { return i / kDepth % 2 == 1; };
  const auto projection = [&] {
    return random({1, kTokens, 2 * kDepth}).changed([&](std::int64_t i, double x) {
      return is_second(i) ? 4 * x : x / 4;
    });
  };
  const auto angle = [](std::int64_t i) {
    const std::int64_t token = i / kDepth;
    return static_cast<double>(token * (1 + i % (kDepth / 2)));
  };
  const Array cos = array_of({1, kTokens, kDepth}, [&](std::int64_t i) { return std::cos(angle(i)); });
  const Array sin = array_of({1, kTokens, kDepth}, [&](std::int64_t i) { return std::sin(angle(i)); });
  const auto head_of = [](const Array& all, std::int64_t head) {
    return array_of({1, kTokens, 1, kDepth},
                    [&](std::int64_t i) { return all[(i / kDepth * 2 + head) * kDepth + i % kDepth]; });
  };
  const auto rotated = [&](const Array& head) {
    return head.changed([&](std::int64_t i, double x) {
      return x * cos[i] + (i % kDepth < kDepth / 2 ? -head[i + kDepth / 2] : head[i - kDepth / 2]) * sin[i];
    });
  };
  const Array query = projection();
  const Array key = projection();
  const Array value = random({1, kTokens, 2 * kDepth});
  const auto attend = [&](std::int64_t head) {
    return causal_attention(rotated(head_of(query, head)), rotated(head_of(key, head)), head_of(value, head));
  };
  const std::array heads{attend(0), attend(1)};
  const Array output = array_of({1, kTokens, 2 * kDepth}, [&](std::int64_t i) {
    return heads[is_second(i) ? 1 : 0][i / (2 * kDepth) * kDepth + i % kDepth];
  });
  EXPECT_TRUE(fits("." + std::string(replay::kAttentionCore),
                   {{"query", query}, {"key", key}, {"value", value}, {"cos", cos}, {"sin", sin}}, output));
}

TEST_F(ReplayFormulas, AllowForARoundedNumberAndForResultsNearZero) {
  const Array x = random({200}).changed([](std::int64_t, double value) { return 0.48 + value / 200; });
  EXPECT_TRUE(fits("Tensor.__sub__", {{"0", x}, {"1", "0.485"}},
                   x.changed([](std::int64_t, double value) { return value - 0.484375; })));
  const Array far = x.changed([](std::int64_t, double value) { return value - 8; });
  EXPECT_LT(replayed(call("Functional.gelu", {{"0", far}}, far.changed([](std::int64_t, double) {
              return -1e-7;
            }))).residual,
            0.001);
}

TEST_F(ReplayFormulas, AnArgumentThatTheFormulaLacksPreventsTheReplay) {
  const Array x = random({20});
  EXPECT_EQ(replayed(call("Torch.div", {{"0", x}, {"1", "2"}, {"rounding_mode", "floor"}}, x)).residual,
            std::nullopt);
  EXPECT_EQ(replayed(call("Functional.dropout", {{"0", x}, {"1", "0.1"}, {"2", "true"}}, x)).residual,
            std::nullopt);
  EXPECT_EQ(replayed(call("Module.Linear", {{"input", x}, {"weight", random({20, 20})}, {"lora_a", x}}, x))
                .residual,
            std::nullopt);
}

/// The shapes come from files. Under the sanitizers, this shows that no formula reads beyond a tensor.
TEST_F(ReplayFormulas, SurviveArgumentsOfAnyShape) {
  const std::vector<std::string_view> names = split(
      "linear matmul addmm conv2d conv_transpose2d layer_norm rms_norm group_norm batch_norm softmax "
      "log_softmax "
      "scaled_dot_product_attention npu_fusion_attention npu_scaled_masked_softmax npu_rotary_mul embedding "
      "topk gelu "
      "npu_swiglu add clamp where sum var amax attention-core",
      ' ');
  const auto any_array = [&] {
    Shape shape(static_cast<std::size_t>(dice.between(0, 4)));
    for (std::int64_t& extent : shape) extent = dice.pick<std::int64_t>({1, 2, 2, 2, 8});
    return random(shape, dice.one_in(8) ? ElementType::kInt8 : ElementType::kFloat32);
  };
  std::vector<replay::Argument> pool(60);
  for (replay::Argument& each : pool) each = {"", true, call("Torch.abs", {}, any_array()).output_path};
  int replays = 0;
  for (int trial = 0; trial < 30000; ++trial) {
    const replay::Argument first = dice.pick_from(pool);
    const auto any_tensor = [&] { return dice.one_in(2) ? first : dice.pick_from(pool); };
    replay::Call made{
        dice.pick({"Functional", "Module"}), std::string(dice.pick_from(names)), {}, any_tensor().text};
    for (std::int64_t i = dice.between(1, 6); i-- > 0;) {
      made.arguments.push_back(
          dice.one_in(4)
              ? replay::Argument{"", false, dice.pick({"0", "1", "2", "-1", "[2,2]", "BSH", "2147483647"})}
              : any_tensor());
      made.arguments.back().key =
          dice.one_in(12) ? dice.pick({"weight_scale", "dim", "stride", "atten_mask"}) : std::to_string(i);
    }
    if (dice.one_in(6)) made.gradient_path = any_tensor().text;
    const replay::Replay result = replayed(made);
    ASSERT_FALSE(std::isnan(result.residual.value_or(0))) << made.name << " in trial " << trial;
    replays += result.residual ? 1 : 0;
  }
  EXPECT_GT(replays, 500);
}

}  // namespace
}  // namespace ascendtool::test
