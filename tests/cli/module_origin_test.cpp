// Where an error or a NaN began, among several ranks and beside attention masks.

#include <fmt/core.h>

#include "base/text/text.h"
#include "cli/module_fixture.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;

class Origins : public ModuleFixture {
 protected:
  static constexpr const char* kDivision = "Tensor.div.0.forward";
  static constexpr const char* kReduction = "Distributed.all_reduce.0.forward";

  static Calls reducing_rank(double own, double reduced) {
    return {{kDivision, "", forward_entry(scaled(1), scaled(own))},
            {kReduction, "", forward_entry(scaled(own), scaled(reduced))},
            {"Tensor.mul.0.forward", "", forward_entry(scaled(reduced), scaled(reduced))}};
  }

  void write_ranks(const std::string& step, const std::vector<Calls>& ranks) {
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
      write(fmt::format("{}/rank{}", step, rank), ranks[rank]);
  }

  static nlohmann::json place(int step, int rank, const std::string& node) {
    return {{"step", step}, {"rank", rank}, {"node", node}};
  }

  /// Returns the node at which `-oc` says that NaN or Inf starts, or "null".
  std::string overflow_start(const Calls& calls, const DumpStyle& style = {}) {
    write("target", calls, style);
    EXPECT_EQ(run("graph-visualize -tp target -o out --json -oc"), 0) << last;
    const nlohmann::json origin = summary().at("overflow_origin");
    return origin.is_null() ? "null" : origin.at("node").get<std::string>();
  }

  static std::string down_to(double min, double max) { return tensor_item({max, min, -kInf, kInf}); }
};

TEST_F(Origins, TheErrorIsFollowedBackThroughACollective) {
  const std::vector<Calls> healthy(3, reducing_rank(1, 3));
  for (const char* step : {"golden/step0", "golden/step1", "golden/step2", "target/step0"})
    write_ranks(step, healthy);
  write_ranks("target/step1", {reducing_rank(1, 5), reducing_rank(1, 5), reducing_rank(3, 5)});
  write_ranks("target/step2", std::vector<Calls>(3, reducing_rank(2, 6)));
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_EQ(summary()["origin"], place(1, 2, kDivision));
  EXPECT_FALSE(summary().contains("overflow_origin"));
  run("compare -tp target -gp golden -o out");
  EXPECT_THAT(last.out, testing::StartsWith("In step 1, rank 2: The error starts at Tensor.div.0.forward."));
  EXPECT_THAT(last.out, HasSubstr("Ranks 0, 1 only received it."));
  ASSERT_EQ(graph("--step 0"), 0) << last;
  EXPECT_TRUE(summary().at("origin").is_null());
}

TEST_F(Origins, AnEarlierStageOfAPipelineIsTheOriginThoughItsFaultComesLate) {
  const auto stages = [](double sent) {
    Calls first = chain({1, 1, sent});
    first.push_back({"Distributed.isend.0.forward", "", forward_entry(scaled(sent), scaled(sent))});
    // The buffer of a receiver holds anything.
    const Calls second{{"Distributed.irecv.0.forward", "", forward_entry(scaled(sent * 7), scaled(sent))}};
    return std::vector{second, first};
  };
  write_ranks("golden/step0", stages(1));
  write_ranks("target/step0", stages(2));
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_EQ(summary()["origin"], place(0, 1, layer(2)));
}

TEST_F(Origins, ANanIsFollowedBackThroughACollective) {
  write_ranks("target/step0", {reducing_rank(1, kNan), reducing_rank(kInf, kNan)});
  ASSERT_EQ(run("graph-visualize -tp target -o out --json -oc"), 0) << last;
  EXPECT_EQ(summary()["overflow_origin"], place(0, 1, kDivision));
  write_ranks("target/step0", {reducing_rank(1, kInf), reducing_rank(1, kInf)});
  run("graph-visualize -tp target -o out -oc");
  EXPECT_THAT(last.out, HasSubstr("NaN or Inf starts at Distributed.all_reduce.0.forward, in step 0, rank "
                                  "0.\nIt came to this rank from outside."));
}

TEST_F(Origins, AnAttentionMaskIsNoOverflow) {
  for (const double least : {-3.4e38, -kInf}) {
    const std::string mask = down_to(least, 0);
    const std::string scores = down_to(least, 5);
    Calls calls{{"Torch.where.0.forward", "",
                 forward_entry(scalar_item("float", least == -kInf ? "-Infinity" : "-3.4e38"), mask)},
                {"Tensor.add.0.forward", "", forward_entry(scaled(5) + "," + mask, scores)},
                {"Torch.softmax.0.forward", "", forward_entry(scores, scaled(1))}};
    EXPECT_EQ(overflow_start(calls), "null");
    EXPECT_THAT(each("overflow"), testing::Each("null"));
    EXPECT_EQ(run("graph-visualize -tp target -o out --fail-on overflow"), 0) << last;
    // A row that is masked throughout gives NaN.
    calls.back().entry = forward_entry(scores, scaled(kNan));
    EXPECT_EQ(overflow_start(calls), "Torch.softmax.0.forward");
  }
}

TEST_F(Origins, AMinusInfinityThatIsComputedIsAnOverflow) {
  const std::string logarithms = down_to(-kInf, 0);
  EXPECT_EQ(overflow_start({{"Torch.log.0.forward", "", forward_entry(scaled(1), logarithms)},
                            {"Tensor.mul.0.forward", "", forward_entry(logarithms, scaled(kNan))}}),
            "Torch.log.0.forward");
  EXPECT_EQ(of("Tensor.mul.0.forward", "overflow"), "high");
  EXPECT_EQ(run("graph-visualize -tp target -o out --fail-on overflow"), 1) << last;
}

TEST_F(Origins, AModuleMayReturnAMaskButLogProbabilitiesAreNone) {
  const auto returning = [](const std::string& shape) {
    return Calls{{layer(0), "",
                  forward_entry(scaled(1), tensor_item({0, -kInf, -kInf, kInf, "torch.float32", shape}))}};
  };
  EXPECT_EQ(overflow_start(returning("[2, 1, 8, 8]")), "null");
  EXPECT_EQ(overflow_start(returning("[2, 8, 64]")), layer(0));
}

TEST_F(Origins, AMinusInfinityFromUndumpedCodeIsNotBlamedOnTheLayerThatGetsIt) {
  const std::string outer = "Module.net.Net.forward.0";
  EXPECT_EQ(overflow_start({{layer(0), outer, forward_entry(down_to(-kInf, -270), scaled(kNan))},
                            {outer, "", forward_entry(scaled(1), scaled(kNan))}}),
            outer);
}

TEST_F(Origins, AStageWhoseStatisticsOnlyHintAtAnErrorIsNotTheOrigin) {
  const auto stages = [](double sent) {
    const double received = 1 + (sent - 1) / 10;
    const auto peaked = [](double max) { return tensor_item({.max = max}); };
    return std::vector{
        chain({1, 1, sent}),
        Calls{{layer(0), "", forward_entry(peaked(received), peaked(3 * received), scaled(1))}}};
  };
  write_ranks("golden/step0", stages(1));
  write_ranks("target/step0", stages(2));
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_EQ(summary()["origin"], place(0, 0, layer(2)));
}

TEST_F(Origins, WithoutApisRanksThatFailAtOneModuleCannotBeToldApart) {
  write_ranks("golden/step0", std::vector<Calls>(2, chain({1, 1})));
  write_ranks("target/step0", std::vector<Calls>(2, chain({1, 2})));
  for (const char* path : {"target/step0/rank0/dump.json", "target/step0/rank1/dump.json"})
    scratch.write(path, replace_all(scratch.read(path), R"("level": "mix")", R"("level": "L0")"));
  run("compare -tp target -gp golden -o out");
  EXPECT_THAT(last.out, HasSubstr("it may have begun on any of them"));
}

TEST_F(Origins, AStatisticThatWasNotComputedIsNoNan) {
  const auto call = [](const char* more) {
    const std::string nulls = fmt::format(
        R"({{"type": "torch.Tensor", "dtype": "torch.float32", "shape": [4], "Max": null, "Min": null, "Mean": null, "Norm": null{}}})",
        more);
    return Calls{{layer(0), "", forward_entry(scaled(1), nulls)}};
  };
  EXPECT_EQ(overflow_start(call(R"(, "requires_grad": false)"), {.has_construct = false}), "null");
  EXPECT_EQ(overflow_start(call(""), {.has_construct = false}), layer(0));
}

TEST_F(Origins, TheTaskNanCheckFlagsTensorsOrCalls) {
  const auto tensor = [](const std::string& more) {
    return R"({"type": "torch.Tensor", "dtype": "torch.float32", "shape": [4])" + more + "}";
  };
  const auto flagged_call = [&](const char* flag) {
    return fmt::format(R"({{"input_args": [{0}], "output": [{0}], "is_nan": {1}}})", tensor(""), flag);
  };
  const auto flagged_tensors = [&](const char* in, const char* out) {
    return forward_entry(tensor(fmt::format(R"(, "is_nan": {})", in)),
                         tensor(fmt::format(R"(, "is_nan": {})", out)));
  };
  const DumpStyle style{.task = "nan_check"};
  EXPECT_EQ(
      overflow_start({{layer(0), "", flagged_tensors("0", "0")}, {layer(1), "", flagged_tensors("0", "1")}},
                     style),
      layer(1));
  EXPECT_EQ(overflow_start({{layer(0), "", flagged_call("0")}, {layer(1), "", flagged_call("1")}}, style),
            layer(1));
  EXPECT_EQ(run("graph-visualize -tp target -o out --fail-on overflow"), 1) << last;
  EXPECT_EQ(overflow_start({{layer(0), "", flagged_call("0")}}, style), "null");
  EXPECT_EQ(run("graph-visualize -tp target -o out --fail-on overflow"), 0) << last;
  // The dumper writes null where it could not check.
  EXPECT_EQ(overflow_start({{layer(0), "", flagged_call("null")}}, style), "null");
  EXPECT_EQ(run("graph-visualize -tp target -o out --fail-on overflow"), 1) << last;
  run("graph-visualize -tp target -gp target -o out");
  EXPECT_TRUE(refused("has no values to compare"));
}

}  // namespace
}  // namespace ascendtool::test
