// `ascendtool compare` on two checkpoints, whose tensors are each judged by themselves.

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "cli/compare_fixture.h"
#include "support/container_files.h"
#include "support/tensor_dumps.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Checkpoints : public CompareFixture {
 protected:
  Checkpoints() {
    Dice dice(1);
    const std::vector<std::pair<std::string, Shape>> shapes{
        {"embed.weight", {300, 16}}, {"q.weight", {16, 16}}, {"q.bias", {16}},
        {"up.weight", {24, 16}},     {"o.weight", {16, 16}}, {"conv.weight", {4, 3, 2, 5}}};
    for (const auto& [name, shape] : shapes)
      weights.emplace_back(name, Tensor{random_array(dice, shape, ElementType::kFloat32).values, shape});
    scratch.write("golden.pt", torch_bytes(weights));
  }

  Tensor& weight(std::string_view name) {
    return std::ranges::find(weights, name, &NamedTensors::value_type::first)->second;
  }

  /// Element i takes the value that element `source(i)` had.
  void rearrange(std::string_view name, const Shape& shape,
                 const std::function<std::size_t(std::size_t)>& source) {
    const std::vector<double> before = weight(name).values;
    weight(name).shape = shape;
    for (std::size_t i = 0; i < before.size(); ++i) weight(name).values[i] = before[source(i)];
  }

  void round_to(ElementType type) {
    for (auto& [name, tensor] : weights) tensor.type = type;
  }

  /// `pattern` has a `{}` for the shard's number. Returns the index.
  json write_shards(const std::string& folder, std::string_view pattern, std::size_t count) const {
    json index;
    for (std::size_t shard = 0; shard < count; ++shard) {
      const std::string name = fmt::format(fmt::runtime(pattern), shard + 1);
      NamedTensors part;
      for (std::size_t i = shard; i < weights.size(); i += count)
        index["weight_map"][part.emplace_back(weights[i]).first] = name;
      scratch.write(fmt::format("{}/{}", folder, name),
                    name.ends_with(".bin") ? torch_bytes(part) : safetensors_bytes(part));
    }
    return index;
  }

  int compare_weights(std::string_view options = "") {
    scratch.write("target.safetensors", safetensors_bytes(weights));
    return compare(fmt::format("-m target.safetensors -g golden.pt --fail-on divergence {}", options));
  }

  std::map<std::string, std::string> differing() const {
    std::map<std::string, std::string> found;
    const json document = summary();
    for (const json& tensor : document.at("differing")) found[tensor.at("name")] = tensor.at("explanation");
    return found;
  }

  NamedTensors weights;
};

TEST_F(Checkpoints, RoundingIsNoDifference) {
  weight("q.bias").values[0] = 3.3e-7;  // In float16 this is subnormal, and 8% off.
  scratch.write("golden.pt", torch_bytes(weights));
  for (const ElementType type : {ElementType::kFloat32, ElementType::kBFloat16, ElementType::kFloat16}) {
    round_to(type);
    ASSERT_EQ(compare_weights(), 0) << last;
    EXPECT_EQ(summary()["verdict"], "none");
    EXPECT_EQ(summary()["tensors"], "weights");
    EXPECT_EQ(summary()["compared"], 6);
  }
  ASSERT_EQ(run("-m target.safetensors -g golden.pt"), 0) << last;
  EXPECT_THAT(last.out, StartsWith("The checkpoints agree: 6 tensors are within rounding"));
  EXPECT_THAT(scratch.list(), ElementsAre("golden.pt", "out", "target.safetensors"));
}

TEST_F(Checkpoints, OneWrongElementIsNotLostInTheRoundingOfTheRest) {
  round_to(ElementType::kBFloat16);
  weight("embed.weight").values[7 * 16 + 3] *= 1.02;
  ASSERT_EQ(compare_weights(), 1) << last;
  EXPECT_THAT(differing(), ElementsAre(testing::Pair("embed.weight", HasSubstr("first [7,3]"))));
  EXPECT_EQ(compare_weights("--tolerance 0.01"), 0) << last;
}

TEST_F(Checkpoints, EveryDifferenceIsToldHoweverSmallAndWhereverItLies) {
  for (double& value : weight("embed.weight").values) value *= 2;
  for (double& value : weight("up.weight").values) value *= 1.0001;
  weight("q.bias").values[5] = kNan;
  ASSERT_EQ(compare_weights(), 1) << last;
  EXPECT_THAT(differing(),
              ElementsAre(testing::Key("embed.weight"), testing::Key("q.bias"), testing::Key("up.weight")));
  EXPECT_EQ(summary()["cause"], "weights");
  EXPECT_THAT(table().cell("embed.weight:output:0", "CompareFailReason"), HasSubstr("about 2 times"));
  run("-m target.safetensors -g golden.pt --report report.html");
  EXPECT_THAT(last.out, StartsWith("3 of 6 tensors differ from the golden."));
  EXPECT_THAT(scratch.read("report.html"), HasSubstr("3 of 6 tensors differ"));
}

TEST_F(Checkpoints, TransposedAndPermutedWeightsAreNamedAsSuch) {
  round_to(ElementType::kBFloat16);
  rearrange("o.weight", {16, 16}, [](std::size_t i) { return i % 16 * 16 + i / 16; });
  rearrange("up.weight", {16, 24}, [](std::size_t i) { return i % 24 * 16 + i / 24; });
  rearrange("q.weight", {16, 16}, [](std::size_t i) { return i ^ 16; });
  rearrange("q.bias", {16}, [](std::size_t i) { return i ^ 1; });
  rearrange("conv.weight", {4, 2, 5, 3}, [](std::size_t i) { return i / 30 * 30 + i % 3 * 10 + i % 30 / 3; });
  rearrange("embed.weight", {16, 300}, [](std::size_t i) { return i; });
  ASSERT_EQ(compare_weights(), 1) << last;
  std::map<std::string, std::string> found = differing();
  EXPECT_EQ(found["o.weight"], "the matrix is transposed");
  EXPECT_EQ(found["up.weight"], "the matrix is transposed ([16,24] against [24,16])");
  EXPECT_THAT(found["q.weight"], StartsWith("the rows are in another order"));
  EXPECT_EQ(found["q.bias"], "the values are in another order along the last axis");
  EXPECT_THAT(found["conv.weight"], HasSubstr("permute(0, 2, 3, 1)"));
  EXPECT_THAT(found["embed.weight"], StartsWith("the values are reshaped"));
}

TEST_F(Checkpoints, AnotherShapeIsADifferenceEvenIfNothingElseWasCompared) {
  weights.resize(1);
  scratch.write("golden.pt", torch_bytes(weights));
  weight("embed.weight").shape = {304, 16};
  weight("embed.weight").values.resize(std::size_t{304} * 16);
  ASSERT_EQ(compare_weights(), 1) << last;
  EXPECT_EQ(summary()["pattern"]["kind"], "padded");
}

TEST_F(Checkpoints, ShardsPairByTensorHoweverTheyWereCut) {
  write_shards("a", "model-{:05}-of-00002.safetensors", 2);
  write_shards("b", "pytorch_model-{:05}-of-00003.bin", 3);
  scratch.write("b/training_args.bin", "settings");
  scratch.write("c/model.safetensors.index.json", write_shards("c", "part{}.safetensors", 4).dump());
  for (const char* line : {"-m a -g b", "-m b -g c", "-m golden.pt -g a", "-m c -g golden.pt",
                           "-m c/model.safetensors.index.json -g b"}) {
    ASSERT_EQ(compare(line, {"--fail-on", "divergence"}), 0) << line << last;
    EXPECT_EQ(summary()["compared"], 6) << line;
  }
}

TEST_F(Checkpoints, FilesOfAnEarlierSaveArePassedOver) {
  scratch.write("a/model.safetensors.index.json",
                write_shards("a", "model-{:05}-of-00003.safetensors", 3).dump());
  weight("q.bias").values[0] += 1;
  write_shards("a", "model-{:05}-of-00002.safetensors", 2);
  ASSERT_EQ(compare("-m a -g golden.pt --fail-on divergence"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("and not model-00001-of-00002.safetensors"));
}

TEST_F(Checkpoints, NoRoundingTurnsAZeroIntoAValue) {
  weight("q.weight").values[0] = 500;
  weight("q.weight").values[7] = 0;
  scratch.write("golden.pt", torch_bytes(weights));
  round_to(ElementType::kBFloat16);
  ASSERT_EQ(compare_weights(), 0) << last;
  weight("q.weight").values[7] = 0.25;
  EXPECT_EQ(compare_weights(), 1) << last;
}

TEST_F(Checkpoints, AWeightThatWasSavedFlatDiffers) {
  weight("q.weight").shape = {256};
  ASSERT_EQ(compare_weights(), 1) << last;
  EXPECT_THAT(differing().at("q.weight"), HasSubstr("reshaped"));
}

TEST_F(Checkpoints, OfTwoSavesSafetensorsCountsAndOthersAreNoAgreement) {
  for (const char* folder : {"a", "b", "golden"})
    scratch.write(fmt::format("{}/model.pt", folder), torch_bytes(weights));
  write_shards("c", "model-{:05}-of-00002.safetensors", 2);
  weight("q.bias").values[0] += 1;
  scratch.write("a/model.safetensors", safetensors_bytes(weights));
  scratch.write("b/model.pth", torch_bytes(weights));
  write_shards("c", "model-{:05}-of-00003.safetensors", 3);
  ASSERT_EQ(compare("-m a -g golden --fail-on divergence"), 1) << last;
  EXPECT_EQ(differing().size(), 1U);
  for (const char* paths : {"-m b -g golden", "-m c -g golden", "-m c -g golden.pt"}) {
    EXPECT_EQ(compare(fmt::format("{} --fail-on divergence", paths)), 1) << last;
    EXPECT_EQ(summary()["inconclusive"], true);
  }
}

TEST_F(Checkpoints, WeightsInASubFolderAreNotPassedInSilence) {
  for (const char* folder : {"a", "a/dense", "b", "b/dense"})
    scratch.write(fmt::format("{}/model.pt", folder), torch_bytes(weights));
  EXPECT_EQ(compare("-m a -g b --fail-on divergence"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("sub-folder dense"));
  EXPECT_EQ(compare("-m a -g b --fail-on divergence --allow-partial"), 0) << last;
}

TEST_F(Checkpoints, AModelBesideOutputsDoesNotMakeThemWeights) {
  for (const char* folder : {"a", "b"}) {
    scratch.write(fmt::format("{}/model.pth", folder), torch_bytes(weights));
    write_npy(fmt::format("{}/logits.npy", folder), off_by(folder[0] == 'a' ? 1e-4 : 0));
  }
  EXPECT_EQ(compare("-m a -g b --fail-on divergence"), 0) << last;
}

TEST_F(Checkpoints, BatchesThatAreNamedLikeShardsAreNone) {
  for (const char* folder : {"a", "b"}) {
    for (const int batch : {1, 2})
      scratch.write(fmt::format("{}/x-{:03}-of-100.pt", folder, batch), torch_bytes({{"out", off_by(0)}}));
  }
  EXPECT_EQ(compare("-m a -g b --fail-on divergence"), 0) << last;
  EXPECT_EQ(summary()["compared"], 2);
}

TEST_F(Checkpoints, AFileWithoutTensorsAmongOutputsIsAGap) {
  for (const char* folder : {"a", "b"}) {
    write_npy(fmt::format("{}/logits.npy", folder), off_by(0));
    scratch.write(fmt::format("{}/tokens.safetensors", folder), safetensors_bytes(NamedTensors()));
  }
  EXPECT_EQ(compare("-m a -g b --fail-on divergence"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("there is no tensor in tokens.safetensors"));
}

TEST_F(Checkpoints, EveryRunOfAConvertedOperatorCountsIfTheNamesAgree) {
  for (const char* folder : {"a", "b"}) {
    write_npy(fmt::format("{}/Add.add.4.1.1700000000000200.output.0.npy", folder),
              off_by(folder[0] == 'a' ? 2 : 0));
    write_npy(fmt::format("{}/Add.add.4.1.1700000000000900.output.0.npy", folder), off_by(0));
  }
  EXPECT_EQ(compare("-m a -g b --fail-on divergence"), 1) << last;
  EXPECT_EQ(summary()["compared"], 2);
}

TEST_F(Checkpoints, AShardThatIsDamagedOrMissingCostsItsOwnRowsAndFailsTheGate) {
  write_shards("a", "model-{:05}-of-00003.safetensors", 3);
  const std::string shard = "a/model-00002-of-00003.safetensors";
  const std::string bytes = scratch.read(shard);
  scratch.write(shard, bytes.substr(0, bytes.size() - 1));
  ASSERT_EQ(compare("-m a -g golden.pt"), 3) << last;
  EXPECT_EQ(summary()["compared"], 5);
  EXPECT_EQ(summary()["unreadable"], json({shard}));
  std::filesystem::remove(scratch.path(shard));
  for (const char* line : {"-m a -g golden.pt", "-m a -g a"}) {
    ASSERT_EQ(compare(line, {"--fail-on", "divergence", "--allow-partial"}), 1) << last;
    EXPECT_EQ(summary()["compared"], 4);
    EXPECT_EQ(summary()["inconclusive"], true);
    EXPECT_EQ(summary()["unreadable"], json({shard}));
  }
}

TEST_F(Checkpoints, AMissingTensorIsNoAgreement) {
  weights.pop_back();
  ASSERT_EQ(compare_weights(), 1) << last;
  EXPECT_EQ(summary()["inconclusive"], true);
  EXPECT_THAT(differing(), IsEmpty());
  EXPECT_EQ(compare_weights("--allow-partial"), 0) << last;
}

TEST_F(Checkpoints, TiedWeightsAndWrappedNamesStillPair) {
  scratch.write("plain.safetensors", safetensors_bytes(weights));
  weights.emplace_back("lm_head.weight", weight("embed.weight"));
  scratch.write("copied.npz", npz_bytes(weights));
  weights.back().first = "decoder.weight";
  for (auto& [name, tensor] : weights) name.insert(0, "state_dict.module.");
  scratch.write("wrapped.pt", torch_bytes(weights));
  for (const char* line : {"-m plain.safetensors -g copied.npz", "-m wrapped.pt -g plain.safetensors"}) {
    ASSERT_EQ(compare(line, {"--fail-on", "divergence"}), 0) << line << last;
    EXPECT_EQ(summary()["compared"], 7);
  }
  run("-m plain.safetensors -g wrapped.pt");
  EXPECT_THAT(last.out, HasSubstr("without the 'state_dict.module.' that the golden"));
}

TEST_F(Checkpoints, AnOutputLayerOfItsOwnIsNotTakenForTheEmbedding) {
  weights.emplace_back("lm_head.weight", weight("embed.weight")).second.values[0] += 1;
  ASSERT_EQ(compare_weights(), 1) << last;
  EXPECT_EQ(summary()["not_compared"], 1);
}

TEST_F(Checkpoints, TheUserCanSayWhatTheTensorsAre) {
  scratch.write("a.npz", npz_bytes({{"x", off_by(0)}, {"y", off_by(0.001)}}));
  scratch.write("b.npz", npz_bytes({{"x", off_by(0)}, {"y", off_by(0)}}));
  ASSERT_EQ(compare("-m a.npz -g b.npz --fail-on divergence"), 0) << last;
  EXPECT_EQ(summary()["tensors"], "outputs");
  EXPECT_THAT(differing(), ElementsAre(testing::Key("y")));
  EXPECT_EQ(compare("-m a.npz -g b.npz --fail-on divergence --tensors weights"), 1) << last;
  weight("q.bias").values[0] *= 1.001;
  EXPECT_EQ(compare_weights("--tensors outputs"), 0) << last;
}

TEST_F(Checkpoints, ValuesThatCannotBeDecodedAreComparedByTheirCodes) {
  const std::string header = R"({"w.weight": {"dtype": "F4", "shape": [4], "data_offsets": [0, 2]}})";
  scratch.write("a.safetensors", safetensors_bytes(header, "ab"));
  scratch.write("b.safetensors", safetensors_bytes(header, "ac"));
  EXPECT_EQ(compare("-m a.safetensors -g a.safetensors --fail-on divergence"), 0) << last;
  ASSERT_EQ(compare("-m a.safetensors -g b.safetensors"), 0) << last;
  EXPECT_THAT(differing(), ElementsAre(testing::Key("w.weight")));
}

}  // namespace
}  // namespace ascendtool::test
