// Causes that are no kernel: other inputs and settings, training and generation.

#include <cmath>

#include "base/text/text.h"
#include "cli/diagnosis_fixture.h"
#include "support/small_transformer.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OtherCauses : public Diagnosis {
 protected:
  static std::string integers(double max, double min, const std::string& shape) {
    return fmt::format(
        R"({{"type": "torch.Tensor", "dtype": "torch.int64", "shape": {}, "Max": {}, "Min": {}}})", shape,
        max, min);
  }

  std::string printed(const std::string& options = "") {
    run("compare -tp target -gp golden -o out " + options);
    return replace_all(last.out, "\n", " ");
  }

  /// A call of a model on token ids, with one layer inside.
  static Calls model_call(int call, const std::string& ids, double scale, const std::string& mask = "null") {
    const std::string model = fmt::format("Module.model.Model.forward.{}", call);
    return {
        {fmt::format("Module.model.fc.Linear.forward.{}", call), model,
         forward_entry(scaled(1), scaled(scale))},
        {model, "",
         fmt::format(R"({{"input_args": [{}], "input_kwargs": {{"attention_mask": {}}}, "output": [{}]}})",
                     ids, mask, scaled(scale))}};
  }

  /// The target is a little off in every call, as rounding makes it.
  static std::vector<Calls> generation(const std::vector<int>& tokens, const std::vector<double>& scales,
                                       bool counts_calls) {
    std::vector<Calls> calls{model_call(0, integers(50, 3, "[1, 8]"), scales[0])};
    for (std::size_t i = 0; i < tokens.size(); ++i)
      calls.push_back(model_call(counts_calls ? static_cast<int>(i) + 1 : 0,
                                 integers(tokens[i], tokens[i], "[1, 1]"), scales[i + 1]));
    return calls;
  }

  static Calls in_one_step(const std::vector<Calls>& steps) {
    Calls all;
    for (const Calls& calls : steps) all.insert(all.end(), calls.begin(), calls.end());
    return all;
  }

  void write_steps(const std::string& side, const std::vector<Calls>& steps) {
    for (std::size_t i = 0; i < steps.size(); ++i) write(fmt::format("{}/step{}/rank0", side, i), steps[i]);
  }
};

TEST_F(OtherCauses, AnotherLengthIsAnotherInput) {
  write_runs(small_transformer({.length = 5}), small_transformer({}));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["verdict"], "inputs_differ");
  EXPECT_THAT(result()["explanation"],
              HasSubstr("shape [2, 5] in the target and a tensor of shape [2, 6] in the golden"));
}

TEST_F(OtherCauses, AMaskThatHidesSomethingIsAnotherInput) {
  const std::string ids = integers(50, 3, "[2, 8]");
  for (const std::string& golden_mask : {integers(1, 1, "[2, 8]"), std::string("null")}) {
    write_both(model_call(0, ids, 1.2, integers(1, 0, "[2, 8]")), model_call(0, ids, 1, golden_mask));
    ASSERT_EQ(compare(), 0) << last;
    EXPECT_EQ(result()["verdict"], "inputs_differ");
    EXPECT_EQ(table().column("Result").at(3), "error");
    EXPECT_THAT(printed(),
                HasSubstr("The inputs differ: Module.model.Model.forward.0.input.attention_mask."));
  }
  write_both(model_call(0, ids, 1, integers(1, 1, "[2, 8]")), model_call(0, ids, 1));
  EXPECT_EQ(compare("--fail-on divergence"), 0) << last;
}

TEST_F(OtherCauses, OtherTokensWithTheSameExtremesShowInTheirEmbedding) {
  const auto lookup = [](const TensorItem& rows) {
    return Calls{{"Module.embed.Embedding.forward.0", "",
                  forward_entry(integers(50, 3, "[2, 8]"), tensor_item(rows),
                                tensor_item({.norm = 9, .shape = "[64, 16]"}))}};
  };
  const Calls golden = lookup({.norm = 4, .shape = "[2, 8, 16]"});
  write_both(lookup({.norm = 4.1, .shape = "[2, 8, 16]"}), golden);
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["verdict"], "inputs_differ");
  write_both(lookup({.max = 2, .min = -2, .norm = 8, .shape = "[2, 8, 16]"}), golden);
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["verdict"], "divergence");
}

TEST_F(OtherCauses, AnEpsilonThatNoDumpHasIsFittedOnBothSides) {
  const auto norm = [](double epsilon, double gain) {
    Dice dice(2);
    const Array input =
        random_array(dice, {24, 32}, ElementType::kFloat32).changed([](std::int64_t i, double x) {
          return x * std::floor(1 + static_cast<double>(i) / 32) / 500;
        });
    const Array output = input.changed([&](std::int64_t i, double x) {
      double squares = 0;
      for (std::int64_t k = 0; k < 32; ++k) squares += std::pow(input[i - i % 32 + k], 2);
      return gain * x / std::sqrt(squares / 32 + epsilon);
    });
    return std::vector<TensorCall>{{"Module.norm.RMSNorm.forward.0", "", {input}, {output}}};
  };
  write_runs(norm(3e-4, 1), norm(1e-6, 1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["cause"], "arguments");
  EXPECT_THAT(result()["explanation"],
              HasSubstr("epsilon is about 0.0003 in the target and 1e-06 in the golden"));
  write_runs(norm(1e-6, 0.9), norm(1e-6, 1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["cause"], "kernel");
}

TEST_F(OtherCauses, ActiveDropoutIsPointedOut) {
  const auto with_dropout = [](double dropped, double result) {
    return Calls{{"Module.drop.Dropout.forward.0", "", forward_entry(scaled(1), scaled(dropped))},
                 {layer(1), "", forward_entry(scaled(dropped), scaled(result))}};
  };
  write_both(with_dropout(1.1, 1.1), with_dropout(1, 1));
  EXPECT_THAT(printed(), HasSubstr("Dropout is active in the target, first at drop (Dropout)."));
  write_both(with_dropout(1, 1), with_dropout(1.1, 1.1));
  EXPECT_THAT(printed(), HasSubstr("Dropout is active in the golden"));
  write_both(with_dropout(1, 2), with_dropout(1, 1));
  EXPECT_THAT(printed(), Not(HasSubstr("Dropout is active")));
}

TEST_F(OtherCauses, WeightsThatPartAfterEqualGradientsBlameTheOptimiser) {
  const auto step = [](double weight, double gradient) {
    return Calls{{layer(0), "", forward_entry(scaled(1), scaled(weight), scaled(weight))},
                 {"Module.l0.Linear.backward.0", "", backward_entry(scaled(1), scaled(gradient))}};
  };
  write_steps("golden", {step(1, 1), step(1, 1)});
  write_steps("target", {step(1, 1), step(1.003, 1)});
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result(1)["cause"], "weights");
  EXPECT_EQ(summary()["origin"], (nlohmann::json{{"step", 1}, {"rank", 0}, {"node", layer(0)}}));
  EXPECT_THAT(printed(), HasSubstr("The weights differ after step 0, whose gradients were equal."));
  // Gradients that were noisy explain as much.
  write_steps("target", {step(1, 1.005), step(1.003, 1)});
  EXPECT_EQ(compare("--fail-on divergence"), 0) << last;
}

TEST_F(OtherCauses, GenerationNamesItsDecodeStep) {
  write_both(in_one_step(generation({7, 97, 9}, {1.002, 1.002, 3, 3}, true)),
             in_one_step(generation({7, 105, 9}, {1, 1, 1, 1}, true)));
  EXPECT_THAT(
      printed("--fail-on divergence"),
      HasSubstr("Module.model.Model.forward.2 (decode step 2): 97 in the target and 105 in the golden."));
  EXPECT_EQ(last.status, 0);
  write("target", in_one_step(generation({7, 105, 9}, {1.002, 1.002, 1.002, 3}, true)));
  EXPECT_THAT(printed(), HasSubstr("The error starts at Module.model.fc.Linear.forward.3 (decode step 3)."));
}

TEST_F(OtherCauses, AServerDumpsEachDecodeStepAsAStep) {
  write_steps("golden", generation({7, 105, 9}, {1, 1, 1, 1}, false));
  write_steps("target", generation({7, 97, 9}, {1.002, 1.002, 3, 3}, false));
  ASSERT_EQ(compare("--fail-on divergence"), 0) << last;
  EXPECT_THAT(printed(),
              HasSubstr("In step 2, rank 0: No divergence until the two runs chose different tokens."));
  write_steps("target", generation({7, 105, 9}, {1.002, 1.002, 3, 3}, false));
  EXPECT_THAT(
      printed(),
      HasSubstr("In step 2, rank 0: The error starts at Module.model.fc.Linear.forward.0 (decode step 2)."));
  // After equal scores, no tie explains other tokens.
  write_steps("target", generation({7, 97, 9}, {1, 1, 3, 3}, false));
  EXPECT_EQ(compare("--fail-on divergence"), 1) << last;
}

TEST_F(OtherCauses, OtherPositionsInADecodeStepAreNoSampling) {
  const auto with_position = [](int position, double scale) {
    return in_one_step(
        {model_call(0, integers(50, 3, "[1, 8]"), std::min(scale, 1.002), integers(7, 0, "[1, 8]")),
         model_call(1, integers(9, 9, "[1, 1]"), scale, integers(position, position, "[1, 1]"))});
  };
  write_both(with_position(0, 2), with_position(8, 1));
  ASSERT_EQ(compare("--fail-on divergence"), 1) << last;
  EXPECT_EQ(result()["verdict"], "inputs_differ");
}

TEST_F(OtherCauses, AShorterFlatInputIsADecodeStepOnlyIfItsPositionsGoOn) {
  const auto steps = [](int first_position, int token, double scale) {
    return std::vector{
        model_call(0, integers(50, 3, "[24]"), std::min(scale, 1.002), integers(11, 0, "[24]")),
        model_call(0, integers(token, 3, "[2]"), scale, integers(12, first_position, "[2]"))};
  };
  for (const int first_position : {0, 12}) {
    write_steps("golden", steps(first_position, 20, 1));
    write_steps("target", steps(first_position, 30, 2));
    EXPECT_EQ(compare("--fail-on divergence"), first_position == 0 ? 1 : 0) << last;
  }
}

TEST_F(OtherCauses, ATokenThatScoresFarTooLowWasNotSampled) {
  const auto generating = [](double token, double noise) {
    const auto ids = [](std::int64_t length, double id) {
      return array_of({1, length}, [&](std::int64_t) { return id; }, ElementType::kInt64);
    };
    const auto scores = [&](std::int64_t length, double scale) {
      return array_of(
          {1, length, 16}, [&](std::int64_t i) { return scale * noise * static_cast<double>(i % 16); },
          ElementType::kFloat32);
    };
    return std::vector<TensorCall>{
        {"Module.model.Model.forward.0", "", {ids(4, 1)}, {scores(4, 1)}},
        {"Module.model.Model.forward.1", "", {ids(1, token)}, {scores(1, token + 1)}}};
  };
  write_runs(generating(14, 1.001), generating(15, 1));
  EXPECT_EQ(compare("--fail-on divergence"), 0) << last;
  write_runs(generating(0, 1.001), generating(15, 1));
  EXPECT_EQ(compare("--fail-on divergence"), 1) << last;
}

TEST_F(OtherCauses, AGradientThatIsScaledStandsOutFromNoisyOnes) {
  const auto gradients = [](double first, double second) {
    Dice dice(4);
    const Array values = random_array(dice, {40, 40}, ElementType::kFloat32);
    const auto times = [&](double factor) {
      return values.changed([&](std::int64_t, double x) { return factor * x; });
    };
    const Array noisy =
        values.changed([&](std::int64_t i, double x) { return x * (i % 2 == 0 ? first : 1); });
    return std::vector<TensorCall>{{"Module.a.A.forward.0", "", {}, {times(1 + (first - 1) / 16)}},
                                   {"Module.b.B.backward.0", "", {}, {noisy}},
                                   {"Module.a.A.backward.0", "", {}, {times(second)}}};
  };
  write_runs(gradients(1.09, 1.5), gradients(1, 1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Module.a.A.backward.0");
}

TEST_F(OtherCauses, ALargeNoisyTensorHasWorsePeaksThanASmallOne) {
  const auto verdict_for = [&](std::int64_t rows, double peak) {
    const auto calls = [&](double noise, double extra) {
      const auto value = [&](std::int64_t i) {
        return 1 + (i % 2 == 0 ? noise : -noise) + (i == 77 ? extra : 0);
      };
      return std::vector<TensorCall>{
          {"Module.a.A.forward.0", "", {}, {array_of({rows, 128}, value, ElementType::kFloat32)}}};
    };
    write_runs(calls(0.005, peak), calls(0, 0));
    EXPECT_EQ(compare(), 0) << last;
    return result()["verdict"];
  };
  EXPECT_EQ(verdict_for(4096, 0.4), "none");
  EXPECT_EQ(verdict_for(4096, 1), "divergence");
  EXPECT_EQ(verdict_for(512, 0.4), "divergence");
}

TEST_F(OtherCauses, TheSummarySaysHowWellTheFinalOutputsAgree) {
  write_both(chain({1.001, 1.002}), chain({1, 1}));
  EXPECT_THAT(printed(), HasSubstr("The statistics of the final outputs differ by 0.2%, at " + layer(1)));
  write_both(chain({1.001, 1.002}), chain({1}));
  EXPECT_THAT(printed(), HasSubstr("the last outputs that could be compared differ by 0.1%"));
  compare();
  EXPECT_TRUE(result()["final_output"].is_null());
}

}  // namespace
}  // namespace ascendtool::test
