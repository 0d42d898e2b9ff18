// A model against its port, which has other layouts, fused layers and a padded vocabulary.

#include "base/text/text.h"
#include "cli/diagnosis_fixture.h"
#include "support/small_transformer.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Port : public Diagnosis {
 protected:
  using enum TokenLayout;

  static constexpr const char* kFused = "Module.layers.0.attn.qkv.Linear.forward.0";
  static constexpr const char* kMixer = "Module.layers.0.attn.Mixer.forward.0";
  static constexpr const char* kHead = "Module.head.Linear.forward.0";
  static TransformerStyle vllm() {
    return {.layout = kFlat, .vocabulary = 72, .is_fused = true, .has_core = true, .passes_residual = true};
  }
  static TransformerStyle megatron() {
    return {.layout = kSequenceFirst,
            .vocabulary = 72,
            .is_fused = true,
            .stored = {.groups = 2},
            .read = {.groups = 2}};
  }

  void write_port(const TransformerStyle& target, const TransformerStyle& golden = {}) {
    write_runs(small_transformer(target), small_transformer(golden));
  }

  void keep_statistics_only() {
    for (const char* path : {"target/dump.json", "golden/dump.json"})
      scratch.write(path, replace_all(scratch.read(path), R"("task": "tensor")", R"("task": "statistics")"));
  }

  /// Both commands must give this answer. It is the verdict, "inconclusive", or as `said` returns it.
  std::string port_answer() {
    std::filesystem::remove(scratch.path("mapping.yaml"));
    const auto answer_now = [&] { return result()["inconclusive"] == true ? "inconclusive" : said(); };
    EXPECT_EQ(compare("--suggest-mapping mapping.yaml"), 0) << last;
    const std::string in_table = answer_now();
    EXPECT_EQ(graph("-lm mapping.yaml"), 0) << last;
    EXPECT_EQ(answer_now(), in_table);
    EXPECT_THAT(last.err, Not(HasSubstr("mapping.yaml")));
    return in_table;
  }

  std::string printed_summary(const std::string& options = "-lm mapping.yaml") {
    run("compare -tp target -gp golden -o out " + options);
    return replace_all(last.out, "\n", " ");
  }
};

TEST_F(Port, AHealthyOneHasNoErrorInAnyLayout) {
  for (const TokenLayout layout : {kSequenceFirst, kFlat, kFlatSequenceFirst}) {
    for (const std::int64_t batch : {1, 2, 6}) {
      write_port({.layout = layout, .batch = batch}, {.batch = batch});
      ASSERT_EQ(compare("-lm --fail-on divergence,warning,unmatched --fail-if MaxAbsErr>0"), 0) << last;
      EXPECT_EQ(result()["final_output"], (nlohmann::json{{"name", kHead}, {"error", 0}}));
    }
  }
}

TEST_F(Port, AFaultThatKeepsTheStatisticsIsFoundInAnyLayout) {
  for (const TokenLayout layout : {kSequenceFirst, kFlat, kFlatSequenceFirst}) {
    write_port({.layout = layout, .rotates_wrongly = true});
    ASSERT_EQ(compare("--fail-on divergence"), 1) << last;
    EXPECT_THAT(said(), testing::StartsWith(fmt::format("{} between", kMixer)));
  }
}

TEST_F(Port, AViewInPlaceOfATranspositionIsAFault) {
  std::vector<TensorCall> calls = small_transformer({});
  for (TensorCall& call : calls)
    std::get<Array>(call.outputs[0]).shape = {6, 2, std::get<Array>(call.outputs[0]).shape.back()};
  write_runs(calls, small_transformer({}));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Module.embed.Table.forward.0");
}

TEST_F(Port, TokensThatBothSidesFlattenMayBeInAnotherOrder) {
  const auto with_flat_head = [](const TransformerStyle& style) {
    std::vector<TensorCall> calls = small_transformer(style);
    std::get<Array>(calls.back().inputs[0]).shape = {12, 16};
    std::get<Array>(calls.back().outputs[0]).shape = {12, 64};
    return calls;
  };
  write_runs(with_flat_head({.layout = kSequenceFirst}), with_flat_head({}));
  EXPECT_EQ(compare("--fail-on divergence --fail-if MaxAbsErr>0"), 0) << last;
}

TEST_F(Port, TheSummarySaysWhatWasComparedByStatisticsAlone) {
  std::vector<TensorCall> calls = small_transformer({});
  std::get<Array>(calls.back().outputs[0]).shape = {2, 64, 6};
  write_runs(calls, small_transformer({}));
  EXPECT_THAT(printed_summary("--fail-on divergence"),
              HasSubstr("Only the statistics of 1 result were compared"));
  EXPECT_EQ(last.status, 1);
}

TEST_F(Port, WithFusedLayersResidualsAndPaddingIsHealthyEitherWayRound) {
  for (const TransformerStyle& style : {vllm(), megatron()}) {
    for (const bool is_golden : {false, true}) {
      write_port(is_golden ? TransformerStyle() : style, is_golden ? style : TransformerStyle());
      EXPECT_EQ(port_answer(), "none");
      EXPECT_EQ(compare("-lm mapping.yaml --fail-on divergence,error --fail-if MaxAbsErr>0.0001"), 0) << last;
      keep_statistics_only();
      EXPECT_EQ(port_answer(), "none");
      EXPECT_EQ(result()["counts"]["error"], 0);
    }
  }
  EXPECT_THAT(printed_summary(),
              HasSubstr("The vocabulary has 64 entries in the target and 72 in the golden"));
}

TEST_F(Port, AWrongOutputLayerIsNamedDespiteItsPadding) {
  TransformerStyle style = megatron();
  style.has_tied_head = true;
  write_port(style);
  EXPECT_EQ(port_answer(), fmt::format("{} weights -", kHead));
  keep_statistics_only();
  EXPECT_EQ(port_answer(), fmt::format("{} weights -", kHead));
}

TEST_F(Port, AClassifierWithMoreClassesIsNotPadded) {
  const auto classifier = [](std::int64_t classes) {
    const Array input = array_of({2, 4}, [](std::int64_t i) { return static_cast<double>(i); });
    const Array weight = array_of({classes, 4}, [](std::int64_t i) { return i < 40 ? 1 : 0; });
    return std::vector<TensorCall>{{kHead, "", {input}, {linear_of(input, weight)}, {{"weight", weight}}}};
  };
  write_runs(classifier(16), classifier(10));
  EXPECT_EQ(compare("--fail-on divergence"), 1) << last;
}

TEST_F(Port, AnOutputLayerThatLostTokensIsNotPadded) {
  std::vector<TensorCall> calls = small_transformer({});
  auto& weight = std::get<Array>(calls.back().parameters[0].second);
  weight = array_of({40, 16}, [&](std::int64_t i) { return weight[i]; }, weight.type);
  calls.back().outputs = {linear_of(std::get<Array>(calls.back().inputs[0]), weight)};
  write_runs(calls, small_transformer({}));
  for (const char* mapping : {"", "-lm"})
    EXPECT_EQ(compare(fmt::format("--fail-on divergence {}", mapping)), 1) << last;
}

TEST_F(Port, AFaultInASmallPartOfAFusedWeightDoesNotDrown) {
  TransformerStyle style = megatron();
  style.key_gain = 1.006;
  write_port(style);
  EXPECT_THAT(port_answer(), testing::StartsWith(fmt::format("{} weights", kFused)));
}

TEST_F(Port, AFusedLayerIsNotPairedWithTheModuleThatHoldsItsParts) {
  std::vector<TensorCall> calls;
  for (TensorCall call : small_transformer({})) {
    const std::size_t attention = call.name.find("attn.");
    const bool is_part = attention != std::string::npos && call.name[attention + 6] == '.';
    if (is_part) {
      const std::string holder = call.name.substr(0, attention) + "attn.self.Holder.forward.0";
      const std::string parent = std::exchange(call.parent, holder);
      const bool is_last = call.name[attention + 5] == 'v';
      call.name.insert(attention + 5, "self.");
      calls.push_back(call);
      if (is_last)
        calls.push_back(
            {holder,
             parent,
             call.inputs,
             {std::get<Array>(call.outputs[0]).changed([](std::int64_t, double x) { return -x; })}});
    } else {
      calls.push_back(call);
    }
  }
  write_runs(small_transformer(megatron()), calls);
  EXPECT_EQ(port_answer(), "none");
  EXPECT_THAT(scratch.read("mapping.yaml"), HasSubstr("qkv: self.q+k+v\n"));
}

TEST_F(Port, WeightsUnderAnotherNameAreCompared) {
  std::vector<TensorCall> calls = small_transformer({.has_tied_head = true});
  calls.back().parameters[0].first = "w";
  write_runs(calls, small_transformer({}));
  EXPECT_EQ(port_answer(), fmt::format("{} weights -", kHead));
}

TEST_F(Port, TheGradientOfANormThatAddsTheResidualIncludesIt) {
  const auto with_gradients = [](const TransformerStyle& style) {
    std::vector<TensorCall> calls = small_transformer(style);
    const Array given = std::get<Array>(calls.back().inputs[0]);
    const Array returned =
        given.changed([&](std::int64_t, double x) { return style.passes_residual ? 3 * x : x; });
    calls.push_back({"Module.last_norm.RMSNorm.backward.0", "", {given}, {returned}});
    return calls;
  };
  write_runs(with_gradients(vllm()), with_gradients({}));
  keep_statistics_only();
  for (const char* path : {"target/dump.json", "golden/dump.json"})
    scratch.write(
        path, replace_all(scratch.read(path), R"(backward.0": {"input_args")", R"(backward.0": {"input")"));
  EXPECT_EQ(port_answer(), "none");
}

TEST_F(Port, AConversionMistakeNamesTheFusedWeight) {
  TransformerStyle swapped = vllm();
  swapped.stored.parts = "qvk";
  write_port(swapped);
  EXPECT_EQ(port_answer(), fmt::format("{} weights -", kFused));
  EXPECT_THAT(result()["explanation"], HasSubstr("it holds the golden's q, then v, then k"));
  keep_statistics_only();
  EXPECT_EQ(port_answer(), fmt::format("{} weights -", kFused));

  // This weight would be right for vLLM, and only the first token shows how the code reads it.
  TransformerStyle not_interleaved = megatron();
  not_interleaved.stored.groups = 1;
  write_port(not_interleaved);
  EXPECT_EQ(port_answer(), fmt::format("{} weights -", kFused));
}

TEST_F(Port, ARotationMistakeNamesTheAttention) {
  TransformerStyle unusual = vllm();
  unusual.stored.parts = unusual.read.parts = "kvq";
  for (TransformerStyle style : {vllm(), megatron(), unusual}) {
    style.rotates_wrongly = true;
    write_port(style);
    EXPECT_THAT(port_answer(), testing::StartsWith(fmt::format("{} between", kMixer)));
  }
}

TEST_F(Port, ThePartOfASplitLayerThatDiffersIsNamed) {
  write_port({.key_gain = 1.1}, megatron());
  EXPECT_THAT(port_answer(), testing::StartsWith("Module.layers.0.attn.k.Linear.forward.0 weights"));
  write_port({.stored = {"qvk"}}, megatron());
  EXPECT_EQ(port_answer(), "Module.layers.0.attn.v.Linear.forward.0 weights -");
  // The golden interleaves its parts, and the target has cut them apart as if it did not.
  TransformerStyle cut_in_three = megatron();
  cut_in_three.stored.groups = 1;
  write_port({}, cut_in_three);
  EXPECT_EQ(port_answer(), "Module.layers.0.attn.q.Linear.forward.0 weights -");
}

TEST_F(Port, TheSuggestedMappingDoesNotDependOnAFault) {
  const auto mapping_of = [&](const TransformerStyle& style) {
    write_port(style);
    port_answer();
    return scratch.read("mapping.yaml");
  };
  const std::string healthy = mapping_of(vllm());
  EXPECT_THAT(healthy, testing::EndsWith("\nMixer:\n  qkv: q+k+v\n"));
  std::vector<TransformerStyle> faulty(3, vllm());
  faulty[0].stored.parts = "vqk";
  faulty[1].rotates_wrongly = true;
  faulty[2].has_tied_head = true;
  for (const TransformerStyle& style : faulty) EXPECT_EQ(mapping_of(style), healthy);
}

TEST_F(Port, AStackOfLayersIsNotPairedWithTheWholeModel) {
  const auto wrapped = [](std::vector<TensorCall> calls, const std::string& path, std::size_t first) {
    const std::string name = fmt::format("Module.{}.Wrapper.forward.0", path);
    const TensorCall wrapper{name, "", calls[first].inputs, calls[calls.size() - 2].outputs};
    for (TensorCall& call : std::span(calls).first(calls.size() - 1).subspan(first)) {
      call.name.insert(7, path + ".");
      call.parent = call.parent.empty() ? name : call.parent.insert(7, path + ".");
    }
    calls.insert(calls.end() - 1, wrapper);
    return calls;
  };
  write_runs(wrapped(small_transformer(megatron()), "decoder", 1),
             wrapped(small_transformer({}), "model", 0));
  EXPECT_EQ(port_answer(), "none");
  EXPECT_EQ(of("Module.decoder.Wrapper.forward.0", "matched"), "null");
  EXPECT_EQ(of("Module.decoder.layers.1.Layer.forward.0", "matched"),
            "Module.model.layers.1.Layer.forward.0");
}

TEST_F(Port, GraphJsonListsOnlyDumpedNodes) {
  write_port(vllm());
  scratch.write("mapping.yaml", "Mixer:\n  qkv: q + k + v\n");
  ASSERT_EQ(graph("-lm mapping.yaml"), 0) << last;
  EXPECT_EQ(of(kFused, "matched"), "null");
  EXPECT_EQ(of(kFused, "status"), "pass");
  EXPECT_EQ(
      of(kFused, "fused_with"),
      R"(["Module.layers.0.attn.q.Linear.forward.0","Module.layers.0.attn.k.Linear.forward.0","Module.layers.0.attn.v.Linear.forward.0"])");
  EXPECT_THAT(scratch.read("out/graph.json"), Not(HasSubstr("+")));
}

TEST_F(Port, ARuleMustListDifferentSiblings) {
  write_port(vllm());
  for (const char* value : {"q+q", "q+", "a.q+b.k", "[q, k, v]"}) {
    scratch.write("mapping.yaml", fmt::format("Mixer:\n  qkv: {}\n", value));
    graph("-lm mapping.yaml");
    EXPECT_TRUE(refused("as in q_proj+k_proj+v_proj")) << value;
  }
}

TEST_F(Port, AMissingFileOfAPartCostsOnlyItsOwnRow) {
  write_port(vllm());
  std::filesystem::remove(
      scratch.path("golden/dump_tensor_data/Module.layers.0.attn.k.Linear.forward.0.weight.pt"));
  EXPECT_EQ(compare("--suggest-mapping mapping.yaml"), 3) << last;
  EXPECT_EQ(summary()["unreadable"].size(), 1U);
  EXPECT_EQ(result()["counts"]["error"], 0);
}

TEST_F(Port, AWeightMayBeStoredTransposedIfItsWholeClassIs) {
  const auto with_classes = [](const std::string& class_name, bool transposes_squares) {
    std::vector<TensorCall> calls = small_transformer({});
    for (TensorCall& call : calls) {
      if (!contains(call.name, ".Linear.")) continue;
      call.name = replace_all(call.name, "Linear", class_name);
      auto& weight = std::get<Array>(call.parameters[0].second);
      const std::int64_t rows = weight.shape[0];
      if (rows != 16 || transposes_squares)
        weight = array_of(
            {16, rows}, [&](std::int64_t i) { return weight[i % rows * 16 + i / rows]; }, weight.type);
    }
    return calls;
  };
  write_runs(with_classes("Columns", true), small_transformer({}));
  EXPECT_EQ(port_answer(), "none");
  write_runs(with_classes("Columns", false), small_transformer({}));
  EXPECT_EQ(port_answer(), "Module.layers.0.attn.q.Columns.forward.0 weights transposed");
}

TEST_F(Port, AnAttentionThatIsNotReplayedMayMagnifyRounding) {
  const auto block = [](double given, double attended) {
    Dice dice(8);
    const Array values = random_array(dice, {64, 32}, ElementType::kFloat32);
    const auto off_by = [&](double noise, double scale) {
      return values.changed(
          [&](std::int64_t i, double x) { return scale * x * (1 + (i % 2 == 0 ? noise : -noise)); });
    };
    const char* const attention = "Module.attn.Attention.forward.0";
    return std::vector<TensorCall>{
        {"Module.first.A.forward.0", "", {}, {off_by(given, 1)}},
        {"Module.attn.mix.B.forward.0", attention, {off_by(attended, 2)}, {off_by(attended, 3)}},
        {attention, "", {off_by(given, 1)}, {off_by(attended, 3)}}};
  };
  write_runs(block(0.006, 0.018), block(0, 0));
  EXPECT_EQ(compare("-lm --fail-on divergence"), 0) << last;
  write_runs(block(0.006, 0.03), block(0, 0));
  EXPECT_EQ(compare("-lm --fail-on divergence"), 1) << last;
}

class ApiPairs : public ModuleFixture {
 protected:
  /// Each module multiplies once for each of its sizes.
  static Calls multiplications(const std::vector<std::vector<double>>& modules) {
    Calls calls;
    for (std::size_t i = 0, number = 0; i < modules.size(); ++i) {
      for (const double size : modules[i])
        calls.push_back({fmt::format("Tensor.mul.{}.forward", number++), layer(i),
                         forward_entry(scaled(1), scaled(size))});
      calls.push_back({layer(i), "", forward_entry(scaled(1), scaled(modules[i].back()))});
    }
    return calls;
  }
};

TEST_F(ApiPairs, AnExtraCallShiftsNoOther) {
  write_both(multiplications({{9, 2, 3}, {4, 5}}), multiplications({{2, 3}, {4, 5}}));
  ASSERT_EQ(graph("--fail-on divergence,error"), 0) << last;
  EXPECT_EQ(of("Tensor.mul.0.forward", "matched"), "null");
  EXPECT_EQ(of("Tensor.mul.1.forward", "matched"), "Tensor.mul.0.forward");
  EXPECT_EQ(of("Tensor.mul.4.forward", "matched"), "Tensor.mul.3.forward");
  EXPECT_EQ(compare("--fail-on divergence,error"), 0) << last;
}

TEST_F(ApiPairs, AFaultAfterAnExtraCallIsNamed) {
  write_both(multiplications({{9, 2, 3}, {8, 10}}), multiplications({{2, 3}, {4, 5}}));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Tensor.mul.3.forward");
}

TEST_F(ApiPairs, AnErrorThatARewrittenModuleDoesNotReturnIsNone) {
  write_both(multiplications({{9, 7, 3}}), multiplications({{2, 3}}));
  EXPECT_EQ(compare("--fail-on divergence"), 0) << last;
}

TEST_F(ApiPairs, OperandsOfASumMayChangePlaces) {
  const auto sum = [](double first, double second) {
    return Calls{
        {layer(0), "", forward_entry(scaled(1), scaled(1))},
        {"Tensor.__add__.0.forward", "", forward_entry(scaled(first) + "," + scaled(second), scaled(4))}};
  };
  write_both(sum(1, 3), sum(3, 1));
  EXPECT_EQ(compare("-lm --fail-if NormRelativeErr>0"), 0) << last;
}

}  // namespace
}  // namespace ascendtool::test
