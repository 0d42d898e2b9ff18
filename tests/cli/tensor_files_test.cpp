// The commands on the files that people have: containers of outputs, values without a type, and converted
// dumps.

#include <fmt/core.h>

#include "accuracy/dump/formats/npy.h"
#include "base/text/text.h"
#include "cli/compare_fixture.h"
#include "support/container_files.h"
#include "support/tensor_dumps.h"
#include "tensor/encoding.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class TensorFiles : public CompareFixture {
 protected:
  /// The order of the names is not that of execution.
  static NamedTensors layers(double error) {
    return {{"stem", off_by(0)}, {"mlp", off_by(error)}, {"head", off_by(error)}};
  }

  int tool(const std::string& line) {
    last = run_tool(scratch, words(line));
    return last.status;
  }

  /// NumPy saves bfloat16 like this.
  static std::string void_npy(const std::vector<double>& values) {
    const Tensor bits{.values = values,
                      .type = ElementType::kUInt16,
                      .bytes = raw_bytes({values, {}, ElementType::kBFloat16})};
    return replace_all(npy_bytes(bits), "<u2", "<V2");
  }

  /// The header has nothing but the size of each input.
  void write_crash(const std::string& name, const std::vector<double>& values) const {
    const std::string data = raw_bytes({values});
    const std::string header{"\x22\x02\x28" + std::string(1, static_cast<char>(data.size()))};
    scratch.write(name, std::string("\4\0\0\0\0\0\0\0", 8) + header + data);
  }

  void write_run(const std::string& folder, double second) {
    write_dump(folder + "/Conv2D.stem", {.inputs = {half({1, 2})}, .outputs = {half({3, 4})}});
    write_dump(folder + "/Sqrt.norm", {.inputs = {half({3, 4})}, .outputs = {half({1, second})}});
    write_dump(folder + "/Add.block",
               {.inputs = {half({1, second})}, .outputs = {half({2, second})}, .workspaces = {"w"}});
  }
};

TEST_F(TensorFiles, AContainerOfOutputsKeepsItsOrder) {
  for (const auto& [side, error] : {std::pair("a", 0.5), {"b", 0.0}}) {
    scratch.write(fmt::format("{}.npz", side), npz_bytes(layers(error), error > 0));
    scratch.write(fmt::format("{}.pth", side), torch_bytes(layers(error)));
    scratch.write(fmt::format("{}.ckpt", side), torch_bytes(layers(error)));
    scratch.write(fmt::format("{0}/{0}.pt", side), torch_bytes(layers(error)));
    scratch.write(fmt::format("{}.safetensors", side), safetensors_bytes(layers(error)));
  }
  for (const char* line :
       {"-m a.npz -g b.npz", "-m a.pth -g b.safetensors", "-m a -g b", "-m a.ckpt -g b.ckpt"}) {
    ASSERT_EQ(compare(line), 0) << line << last;
    EXPECT_EQ(summary()["first_divergence"], "mlp") << line;
    EXPECT_THAT(table().column("RelativeEuclideanDistance"), ElementsAre("0.000000", "0.500000", "0.500000"));
  }
  run("-m a.safetensors -g b.npz");
  EXPECT_THAT(last.out, HasSubstr("safetensors keeps no order"));
  ASSERT_EQ(compare("-m a.npz -g b.pth -op head"), 0) << last;
  EXPECT_THAT(scratch.list("out"), testing::Contains("head_output_0.npy"));
}

TEST_F(TensorFiles, TheTensorsOfSeveralFilesAreNamedAfterTheirFiles) {
  scratch.write("a/layer0.pt", torch_bytes({{"", off_by(0)}}));
  write_npy("b/layer0.npy", off_by(0));
  scratch.write("a/layer1.pt", torch_bytes({{"value", off_by(0)}}));
  write_npy("b/layer1.npy", off_by(0));
  scratch.write("a/layer2.pth", torch_bytes({{"", off_by(0)}, {"", off_by(1)}}));
  scratch.write("b/layer2.pt", torch_bytes({{"", off_by(0)}, {"", off_by(0)}}));
  scratch.write("a/layer3.pt", "damaged");
  scratch.write("b/layer3.pt", torch_bytes(layers(0)));
  ASSERT_EQ(compare("-m a -g b"), 3) << last;
  EXPECT_THAT(tensors(), ElementsAre("layer0:output:0", "layer1:output:0", "layer2:output:0",
                                     "layer2/1:output:0", "NaN", "NaN", "NaN", "NaN"));
  EXPECT_EQ(summary()["first_divergence"], "layer2/1");
  EXPECT_EQ(summary()["unreadable"], json({"a/layer3.pt"}));
  ASSERT_EQ(compare("-m a -g b -op layer2/1"), 0) << last;
  EXPECT_THAT(scratch.list("out"), testing::Contains("layer2_1_output_0.npy"));
}

TEST_F(TensorFiles, WhatCannotBePairedIsRefused) {
  scratch.write("a/out.bin", raw_bytes({{1, 2}}));
  scratch.write("b/out.bin", raw_bytes({{1, 2}}));
  write_npy("c/other.npy", off_by(0));
  scratch.write("empty.pt", torch_bytes({}));
  scratch.write("cut.safetensors", safetensors_bytes(layers(0)).substr(0, 20));
  scratch.write("whole.safetensors", safetensors_bytes(layers(0)));
  const std::vector<std::pair<std::string, test::Texts>> cases{
      {"-m a -g b", {"--dtype"}},
      {"-m a -g b --dtype float32 --shape 3", {"out.bin", "8 bytes"}},
      {"-m a -g c", {"nothing was compared", "out", "other"}},
      {"-m empty.pt -g whole.safetensors", {"empty.pt: holds no tensor"}},
      {"-m whole.safetensors -g cut.safetensors", {"cut.safetensors: is cut short"}}};
  for (const auto& [line, texts] : cases) {
    compare(line);
    EXPECT_TRUE(refused(texts)) << line;
  }
}

TEST_F(TensorFiles, NothingInAPickleIsRun) {
  const std::string call = "cos\nmkdir\nU\4made\x85R";
  scratch.write("a.pt", zip_bytes({{"a/data.pkl", "\x80\x02" + call + "."}}));
  EXPECT_EQ(tool("inspect a.pt"), 2);
  EXPECT_THAT(last.err, HasSubstr("needs os.mkdir"));
  EXPECT_THAT(scratch.list(), ElementsAre("a.pt"));
}

TEST_F(TensorFiles, TheOtherCommandsTakeContainersToo) {
  scratch.write("a.safetensors", safetensors_bytes({{"../x", {{1, kNan}}}, {"y", {{3, 4}}}}));
  scratch.write("b/pytorch_model.bin", torch_bytes({{"y", {{3, 5}}}}));
  ASSERT_EQ(tool("inspect --json a.safetensors b"), 0) << last;
  const json files = summary()["inspected"];
  EXPECT_EQ(files[0]["kind"], "safetensors");
  EXPECT_EQ(files[0]["tensors"][0]["values"]["nan"], 1);
  EXPECT_EQ(files[1]["tensors"][0]["name"], "y");

  ASSERT_EQ(tool("convert -d a.safetensors,b -out o"), 0) << last;
  EXPECT_THAT(scratch.list("o"),
              ElementsAre("a.safetensors..._x.npy", "a.safetensors.y.npy", "pytorch_model.bin.y.npy"));
  EXPECT_THAT(values_of(dump::read_npy(scratch.path("o/a.safetensors.y.npy")).view), ElementsAre(3, 4));

  ASSERT_EQ(tool("file_compare -m a.safetensors -g b/pytorch_model.bin -out f --json"), 0) << last;
  EXPECT_THAT(scratch.read(file()),
              testing::ContainsRegex("Tensor: y\nCosineSimilarity: [0-9.]+\nMaxAbsoluteError: 1.0"));
}

TEST_F(TensorFiles, AnNpyOfBfloat16NeedsItsType) {
  scratch.write("a.npy", void_npy({1, 2.5}));
  scratch.write("b.npy", void_npy({1, 2}));
  write_array(scratch, "b.pt", {{2}, {1, 2}});
  compare("-m a.npy -g b.npy");
  EXPECT_TRUE(refused({"a.npy", "--dtype bfloat16"}));
  for (const char* line : {"-m a.npy -g b.npy --dtype bfloat16", "-m a.npy -g b.pt"}) {
    ASSERT_EQ(compare(line), 0) << last;
    EXPECT_EQ(summary()["metrics"]["MaxAbsoluteError"], "0.500000");
  }
  ASSERT_EQ(tool("inspect --json a.npy --dtype bfloat16"), 0) << last;
  EXPECT_EQ(summary()["inspected"][0]["tensors"][0]["values"]["max"], 2.5);

  write_chain({0});
  scratch.write("golden/op1.0.1700000000000000.npy", void_npy({1, 2, 3, 5}));
  ASSERT_EQ(compare_network("--golden-dtype bfloat16"), 0) << last;
  EXPECT_EQ(table().cell("op1:output:0", "MaxAbsoluteError"), "1.000000");
}

TEST_F(TensorFiles, ABinMayBeLongerThanItsShapeAndHaveItsOwnType) {
  scratch.write("buffer.bin", raw_bytes({{1, 2, 9, 9, 9}}));
  scratch.write("half.bin", raw_bytes(half({1, 3})));
  write_npy("a.npy", {{1, 2}});
  ASSERT_EQ(run("-m buffer.bin -g a.npy --shape 1,2"), 0) << last;
  EXPECT_THAT(last.out,
              testing::AllOf(HasSubstr("the error is 0."), HasSubstr("last 12 bytes of buffer.bin")));
  compare("-m buffer.bin -g a.npy");
  EXPECT_TRUE(refused({"--shape"}));
  compare("-m half.bin -g buffer.bin --dtype float16");
  EXPECT_TRUE(refused({"--golden-dtype"}));
  ASSERT_EQ(compare("-m half.bin -g buffer.bin --dtype float16 --golden-dtype float32 --shape 2"), 0) << last;
  EXPECT_EQ(summary()["metrics"]["MaxAbsoluteError"], "1.000000");
}

TEST_F(TensorFiles, ACounterInTheNamesGivesTheOrderEvenIfTheSidesCountDifferently) {
  int index = 8;
  for (const auto& [name, tensor] : layers(0.5)) {
    write_npy(fmt::format("a/name={}___dump_index={}.npy", name, index), tensor);
    write_npy(fmt::format("b/name={}___dump_index={}.npy", name, ++index), off_by(0));
  }
  ASSERT_EQ(run("-m a -g b -out out"), 0) << last;
  EXPECT_THAT(last.out, testing::StartsWith("The error starts at name=mlp___dump_index=9."));
  EXPECT_THAT(last.out, testing::AllOf(HasSubstr("Compared 3 of 3"), Not(HasSubstr("--pairs"))));
}

TEST_F(TensorFiles, WhatConvertWroteIsScannedAndComparedAsItsDumpsAre) {
  write_run("bad", kNan);
  write_run("good", 2);
  for (const std::string options : {"-t npy", "-t pt", "-t bin", "-t msnpy", "-f ND"}) {
    SCOPED_TRACE(options);
    const std::string folder = options.substr(3);
    for (const char* side : {"bad", "good"})
      ASSERT_EQ(tool(fmt::format("convert -d {0} -out {1}/{0} {2}", side, folder, options)), 0) << last;
    ASSERT_EQ(compare(fmt::format("-m {}/bad", folder)), 0) << last;
    EXPECT_EQ(summary()["first_overflow"], "norm");
    EXPECT_EQ(summary()["scanned"], 6);
    for (const std::string& golden : {folder + "/good", std::string("good")}) {
      ASSERT_EQ(compare(fmt::format("-m {}/bad -g {}", folder, golden)), 0) << last;
      EXPECT_EQ(summary()["first_divergence"], "norm");
      EXPECT_EQ(summary()["compared"], 6);
    }
  }
}

TEST_F(TensorFiles, ADamagedConvertedFileCostsOnlyItsOwnRow) {
  write_npy("a/Add.x.1.2.100.input.0.npy", off_by(0));
  scratch.write("a/Add.x.1.2.100.output.0.npy", "damaged");
  write_dump("b/Add.x", {.inputs = {off_by(0)}, .outputs = {off_by(0)}});
  for (const char* line : {"-m a -g b", "-m b -g a", "-m a"}) {
    ASSERT_EQ(compare(line), 3) << line << last;
    EXPECT_EQ(summary()["unreadable"], json({"a/Add.x.1.2.100.output.0.npy"}));
    EXPECT_EQ(summary().value("compared", 0) + summary().value("scanned", 0), 1);
  }
}

TEST_F(TensorFiles, AnExceptionDumpHasNoTypeAndNoOperator) {
  const std::string name = "exception_info.12.34.1700000000000000";
  write_crash(name, {0.5, 1.5});
  ASSERT_EQ(tool("inspect --json " + name), 0) << last;
  json described = summary()["inspected"][0];
  EXPECT_EQ(described["operator"], nullptr);
  EXPECT_EQ(described["tensors"][0]["type"], "untyped");
  EXPECT_EQ(described["tensors"][0]["layout"], nullptr);
  EXPECT_EQ(described["tensors"][0]["values"], nullptr);
  EXPECT_THAT(described["tensors"][0]["note"].get<std::string>(), HasSubstr("--dtype"));
  ASSERT_EQ(tool("inspect --json --dtype float32 " + name), 0) << last;
  EXPECT_EQ(summary()["inspected"][0]["tensors"][0]["values"]["mean"], 1);

  ASSERT_EQ(tool("convert -out bytes -d " + name), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("gives no type"));
  ASSERT_EQ(tool("convert -out o --dtype float32 -d " + name), 0) << last;
  EXPECT_THAT(values_of(dump::read_npy(scratch.path("o/" + name + ".input.0.npy")).view),
              ElementsAre(0.5, 1.5));
}

TEST_F(TensorFiles, EveryCrashIsScannedOnceItHasAType) {
  write_crash("npu/exception_info.12.34.1700000000000001", {kNan, 1});
  write_crash("npu/exception_info.12.34.1700000000000002", {1, kInf});
  compare("-m npu --fail-on overflow");
  EXPECT_TRUE(refused({"nothing was scanned", "--dtype"}));
  ASSERT_EQ(compare("-m npu --fail-on overflow --dtype float32 --allow-partial"), 1) << last;
  EXPECT_THAT(table().column("NPUDump"),
              ElementsAre("exception_info.12.34.1700000000000001", "exception_info.12.34.1700000000000002"));
}

}  // namespace
}  // namespace ascendtool::test
