// A Megatron model is split over ranks in such a way that merging must give back the unsplit one.

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "base/text/text.h"
#include "cli/module_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::Each;
using testing::IsEmpty;

constexpr int kLayers = 8;
constexpr int kValues = 8;
constexpr int kMicroSteps = 2;

struct Split {
  int tensor = 1;
  int pipeline = 1;
  int chunks = 1;
  int copies = 1;
  bool pipeline_before_data = false;

  int ranks() const { return tensor * pipeline * copies; }
};

struct Fault {
  int layer = kLayers;
  int copy = 0;
};

/// What one rank dumps. Every tensor is known by a seed; a shard has a slice of those that are split.
class RankDump {
 public:
  RankDump(const Split& split, int rank, const Fault& fault)
      : split_(split),
        fault_(fault),
        shard_(rank % split.tensor),
        stage_(rank / split.tensor / (split.pipeline_before_data ? 1 : split.copies) % split.pipeline),
        copy_(rank / split.tensor / (split.pipeline_before_data ? split.pipeline : 1) % split.copies) {}

  Calls calls() && {
    calls_ = {{"Torch.zeros.0.forward", "", forward_entry("", whole(1))},
              {"Torch.ones.0.forward", "", forward_entry("", whole(2))}};
    for (step_ = 0; step_ < kMicroSteps; ++step_) {
      for (chunk_ = 0; chunk_ < split_.chunks; ++chunk_) add_forward();
      for (chunk_ = split_.chunks - 1; chunk_ >= 0; --chunk_) add_backward();
    }
    return std::move(calls_);
  }

 private:
  int layer_count() const { return kLayers / split_.pipeline / split_.chunks; }
  int first_layer() const { return (chunk_ * split_.pipeline + stage_) * layer_count(); }
  double gain(int layer) const { return copy_ == fault_.copy && layer >= fault_.layer ? 2 : 1; }

  std::string part(int seed, double gain, int first, int count) const {
    TensorItem item{-1e9, 1e9, 0, 0, "torch.float32", fmt::format("[{}]", count)};
    for (int i = first; i < first + count; ++i) {
      const double value = gain * ((seed * 7 + i * i * 3 + i + copy_ + step_) % 23 - 9);
      item.max = std::max(item.max, value);
      item.min = std::min(item.min, value);
      item.mean += value / count;
      item.norm = std::hypot(item.norm, value);
    }
    return tensor_item(item);
  }
  std::string whole(int seed, double gain = 1) const { return part(seed, gain, 0, kValues); }
  std::string slice(int seed, double gain = 1) const {
    return part(seed, gain, shard_ * kValues / split_.tensor, kValues / split_.tensor);
  }
  std::string hidden(int before_layer) const { return whole(before_layer, gain(before_layer - 1)); }

  std::string module(const std::string& path, std::string_view pass) const {
    return fmt::format("Module.{}.module.{}.{}.{}", chunk_, path, pass, step_);
  }
  std::string api(const std::string& stem) { return fmt::format("{}.{}.forward", stem, api_calls_[stem]++); }

  void add_forward() {
    const std::string model = module("GPTModel", "forward");
    const std::string rotary = module("rotary.Rotary", "forward");
    calls_.push_back({api("Torch.outer"), rotary, forward_entry("", whole(3))});
    calls_.push_back({rotary, model, forward_entry("", whole(3))});
    for (int local = 0; local < layer_count(); ++local) add_layer(local, first_layer() + local, model);
    calls_.push_back(
        {model, "", forward_entry(hidden(first_layer()), hidden(first_layer() + layer_count()))});
  }

  void add_layer(int local, int number, const std::string& model) {
    const std::string layer = module(fmt::format("layers.{}.Layer", local), "forward");
    const std::string up = module(fmt::format("layers.{}.up.ColumnParallelLinear", local), "forward");
    const std::string down = module(fmt::format("layers.{}.down.RowParallelLinear", local), "forward");
    const std::string inner = slice(100 + number, gain(number));
    const std::string output = hidden(number + 1);
    const std::string term = split_.tensor == 1 ? output : whole(200 + shard_ + number, 0.37);
    calls_.push_back({up, layer, forward_entry(hidden(number), inner, slice(300 + number))});
    calls_.push_back({api("Torch.matmul"), down, forward_entry(inner, term)});
    if (split_.tensor > 1)
      calls_.push_back({api("Distributed.all_reduce"), down, forward_entry(term, output)});
    calls_.push_back({down, layer, forward_entry(inner, output)});
    calls_.push_back({layer, model, forward_entry(hidden(number), output)});
  }

  void add_backward() {
    const std::string model = module("GPTModel", "backward");
    for (int local = layer_count() - 1; local >= 0; --local) {
      const int number = first_layer() + local;
      calls_.push_back({module(fmt::format("layers.{}.Layer", local), "backward"), model,
                        backward_entry(whole(401 + number), whole(400 + number))});
    }
    calls_.push_back({model, "", backward_entry("null", "null")});
  }

  Split split_;
  Fault fault_;
  int shard_;
  int stage_;
  int copy_;
  int step_ = 0;
  int chunk_ = 0;
  std::map<std::string, int> api_calls_;
  Calls calls_;
};

class Merge : public ModuleFixture {
 protected:
  void write_model(const std::string& folder, const Split& split, const Fault& fault = {}) {
    std::filesystem::remove_all(scratch.path(folder));
    for (int rank = 0; rank < split.ranks(); ++rank)
      write(fmt::format("{}/step0/rank{}", folder, rank), RankDump(split, rank, fault).calls());
  }

  int against_unsplit(const Split& split, const Fault& fault = {}, const std::string& options = "") {
    write_model("target", split, fault);
    write_model("golden", {.copies = split.copies});
    return graph(fmt::format("--rank_size {} {} --tp {} 1 --pp {} 1 --vpp {} 1 --order {} tp-dp {}",
                             split.ranks(), split.copies, split.tensor, split.pipeline, split.chunks,
                             split.pipeline_before_data ? "tp-pp-dp" : "tp-cp-ep-dp-pp", options));
  }

  /// Each as "name in parent", in the order of the tree.
  Texts modules(const std::string& side) const {
    Texts found;
    const json document = json::parse(scratch.read("out/graph.json"));
    for (const json& node : document.at("results").at(0).at(side)) {
      if (node.at("kind") == "module")
        found.push_back(node.at("id").dump() + " in " + node.at("parent").dump());
    }
    return found;
  }

  int merge_two(const Calls& first, const Calls& second, const Calls& unsplit, const std::string& sizes) {
    write("target/rank0", first);
    write("target/rank1", second);
    write("golden/rank0", unsplit);
    return graph("--rank_size 2 1 " + sizes);
  }
};

class EverySplit : public Merge, public testing::WithParamInterface<Split> {};

INSTANTIATE_TEST_SUITE_P(Merge, EverySplit,
                         testing::Values(Split{2, 1}, Split{1, 4}, Split{2, 2}, Split{1, 2, 2},
                                         Split{4, 2, 2}, Split{2, 2, 1, 2}, Split{2, 2, 2, 2, true}));

TEST_P(EverySplit, GivesBackTheUnsplitModel) {
  ASSERT_EQ(against_unsplit(GetParam(), {}, "--tolerance 1e-9 --fail-on warning,divergence"), 0) << last;
  EXPECT_EQ(summary()["results"].size(), GetParam().copies);
  EXPECT_EQ(modules("target"), modules("golden"));
  EXPECT_EQ(of("Module.0.module.layers.7.Layer.backward.1", "micro_step"), "1");
  for (const json& node : nodes()) {
    const std::string id = node.at("id");
    const bool has_partner = contains(id, "matmul") || contains(id, "outer");
    EXPECT_TRUE(!has_partner || node.at("status") == "pass") << node;
  }
}

TEST_P(EverySplit, NamesTheFaultyLayerAsTheWholeModelCountsIt) {
  const int copy = GetParam().copies - 1;
  ASSERT_EQ(against_unsplit(GetParam(), {.layer = 6, .copy = copy}), 0) << last;
  EXPECT_EQ(result(copy)["first_divergence"], "Module.0.module.layers.6.up.ColumnParallelLinear.forward.0");
  EXPECT_EQ(result(0)["verdict"], copy == 0 ? "divergence" : "none");
}

TEST_F(Merge, KeepsEachRanksLooseApis) {
  ASSERT_EQ(against_unsplit({2, 2}), 0) << last;
  EXPECT_EQ(of("Apis_Between_Modules_All_Ranks.0", "parent"), "null");
  EXPECT_EQ(of("Apis_Between_Modules_Rank3.0", "parent"), "Apis_Between_Modules_All_Ranks.0");
  EXPECT_EQ(of("Torch.ones_rank3.0.forward", "parent"), "Apis_Between_Modules_Rank3.0");
}

TEST_F(Merge, OrdersTheStagesOfAModelWithoutAWrapperByMicroBatch) {
  const auto calls_of = [](const Texts& parts) {
    Calls calls;
    for (int batch = 0; batch < kMicroSteps; ++batch) {
      for (const std::string& part : parts)
        calls.push_back({fmt::format("Module.{}.forward.{}", part, batch), "", forward_entry("", scaled(1))});
      for (auto part = parts.rbegin(); part != parts.rend(); ++part)
        calls.push_back(
            {fmt::format("Module.{}.backward.{}", *part, batch), "", forward_entry("", scaled(1))});
    }
    return calls;
  };
  ASSERT_EQ(merge_two(calls_of({"embed.Embedding"}), calls_of({"head.Linear"}),
                      calls_of({"embed.Embedding", "head.Linear"}), "--tp 1 1 --pp 2 1"),
            0)
      << last;
  EXPECT_EQ(modules("target"), modules("golden"));
}

TEST_F(Merge, WritesADumpThatReadsBack) {
  ASSERT_EQ(against_unsplit({2, 2}, {}, "--file_type json"), 0) << last;
  const Texts merged = modules("target");
  std::filesystem::rename(scratch.path("out"), scratch.path("merged"));
  ASSERT_EQ(run("graph-visualize -tp merged -gp golden -fm -o out --tolerance 1e-9 --fail-on divergence"), 0)
      << last;
  EXPECT_EQ(modules("target"), merged);
  EXPECT_EQ(of("Module.0.module.GPTModel.forward.1", "status"), "pass");
  EXPECT_EQ(of("Module.0.module.GPTModel.forward.1", "micro_step"), "1");
}

TEST_F(Merge, CombinesStatisticsByTheirFormulas) {
  const auto shard = [](const TensorItem& output) {
    return Calls{{layer(0), "", forward_entry(scaled(1), tensor_item(output))}};
  };
  write("target/rank0", shard({2, -5, 1, 3}));
  write("target/rank1", shard({3, -1, 2, 4}));
  ASSERT_EQ(run("graph-visualize -tp target -o out --rank_size 2 --tp 2 --pp 1 --file_type json"), 0) << last;
  EXPECT_EQ(json::parse(scratch.read("out/step0/rank0/dump.json"))["data"][layer(0)],
            json::parse(shard({3, -5, 1.5, 5}).front().entry));
}

TEST_F(Merge, WritesNoDumpWithoutAMerge) {
  write_both(chain({1}), chain({1}));
  ASSERT_EQ(graph("--file_type json"), 0) << last;
  EXPECT_EQ(summary()["warnings"], json::array({"--file_type json has no effect without --rank_size"}));
  EXPECT_EQ(scratch.list("out"), Texts({"graph.json", "index.html"}));
}

TEST_F(Merge, NeverWritesOverEitherSide) {
  ASSERT_EQ(against_unsplit({2, 1}), 0) << last;
  for (const std::string side : {"target", "golden"}) {
    const std::string before = scratch.read(side + "/step0/rank0/dump.json");
    run("graph-visualize -tp target -gp golden --rank_size 2 1 --tp 2 1 --pp 1 1 --file_type json -o " +
        side);
    EXPECT_TRUE(refused("will not be overwritten"));
    EXPECT_EQ(scratch.read(side + "/step0/rank0/dump.json"), before);
  }
}

TEST_F(Merge, NumbersEachListOfLayersByItself) {
  const auto stage = [](const Texts& paths) {
    Calls calls;
    for (const std::string& path : paths)
      calls.push_back({"Module.m." + path + ".Layer.forward.0", "Module.m.Model.forward.0"});
    return calls;
  };
  ASSERT_EQ(merge_two(stage({"vision.layers.0", "vision.layers.1", "vision.layers.2", "text.layers.0"}),
                      stage({"text.layers.0", "text.layers.2", "mtp.layers.0"}),
                      stage({"vision.layers.0", "vision.layers.1", "vision.layers.2", "text.layers.0",
                             "text.layers.1", "text.layers.3", "mtp.layers.0"}),
                      "--tp 1 1 --pp 2 1"),
            0)
      << last;
  EXPECT_EQ(modules("target"), modules("golden"));
}

TEST_F(Merge, AnExtraCallOnOneShardShiftsNothing) {
  const auto calls = [](int number, double norm) {
    return Calls{{fmt::format("Torch.add.{}.forward", number), layer(0),
                  forward_entry("", tensor_item({.norm = norm}))}};
  };
  Calls logging = calls(1, 4);
  logging.push_back({"Torch.add.0.forward", layer(9), forward_entry("", scaled(50))});
  ASSERT_EQ(merge_two(calls(0, 3), logging, calls(0, 5), "--tp 2 1 --pp 1 1"), 0) << last;
  EXPECT_THAT(each("status"), Each("pass"));
  EXPECT_THAT(result()["suspects"], IsEmpty());
}

TEST_F(Merge, TheGradientOfAReplicatedWeightIsAPartialSum) {
  const auto calls = [](double weight, double gradient) {
    return Calls{{"Module.norm.Norm.forward.0", "", forward_entry("", scaled(1), scaled(weight))},
                 {"Module.norm.Norm.parameters_grad.0", "", gradient_entry(scaled(gradient))}};
  };
  ASSERT_EQ(merge_two(calls(1, 1), calls(1, 2), calls(1, 3), "--tp 2 1 --pp 1 1"), 0) << last;
  EXPECT_EQ(result()["verdict"], "none");
  ASSERT_EQ(merge_two(calls(1, 1), calls(2, 2), calls(2, 3), "--tp 2 1 --pp 1 1"), 0) << last;
  EXPECT_THAT(result()["suspects"], testing::ElementsAre("Module.norm.Norm.parameters_grad.0"));
}

TEST_F(Merge, TakesItsSizesFromCompareJson) {
  ASSERT_EQ(against_unsplit({2, 2, 2}), 0) << last;
  const json expected = nodes();
  scratch.write("compare.json", R"({"npu_path": "target", "bench_path": "golden", "parallel_merge": {
    "npu": {"rank_size": 4, "tp": 2, "pp": 2, "vpp": 2}, "bench": {"rank_size": 1, "tp": 1, "pp": 1}}})");
  ASSERT_EQ(run("graph-visualize -i compare.json -o out"), 0) << last;
  EXPECT_EQ(nodes(), expected);
}

TEST_F(Merge, RefusesSizesThatDoNotFit) {
  ASSERT_EQ(against_unsplit({2, 2}), 0) << last;
  for (const auto& [options, message] :
       std::map<std::string, std::string>{{"--rank_size 8 1 --tp 4 1 --pp 2 1", "has 4 ranks in step 0"},
                                          {"--rank_size 4 1 --tp 3 1 --pp 1 1", "does not divide"},
                                          {"--rank_size 4 1 --tp 2 1 --pp 1 1", "2 data-parallel groups"},
                                          {"--rank_size 4 --tp 2 --pp 2", "two values"},
                                          {"--rank_size 4 1 --tp 4 1", "--pp"},
                                          {"--rank_size 4 1 --tp 0 1 --pp 2 1", "--tp"},
                                          {"--rank_size 4 1 --tp 4 1 --pp 1 1 --vpp 2 1", "--vpp 2"},
                                          {"--rank_size 4 1 --tp 2 1 --pp 2 1 --order tp-dp tp", "lacks pp"},
                                          {"--rank_size 4 1 --tp 2 1 --pp 2 1 --rank 0", "every rank"},
                                          {"--file_type csv", "db or json"}}) {
    graph(options);
    EXPECT_TRUE(refused(message)) << options;
  }
  write("target/step0/rank3", {}, {.task = "tensor"});
  graph("--rank_size 4 1 --tp 2 1 --pp 2 1");
  EXPECT_TRUE(refused("statistics only"));
}

}  // namespace
}  // namespace ascendtool::test
