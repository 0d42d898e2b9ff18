// `ascendtool compare` on one operator, on plain tensor files, and without goldens.

#include <fmt/core.h>

#include <numeric>

#include "accuracy/dump/formats/npy.h"
#include "cli/compare_fixture.h"
#include "support/paths.h"
#include "tensor/encoding.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

using SingleOperator = CompareFixture;
using PlainFiles = CompareFixture;
using Scan = CompareFixture;

TEST_F(SingleOperator, ListsEveryElementAndTheWorst) {
  write_network({{"a/b"}});
  write_output("npu/Relu.a_b", half({1, 3, 5, kInf}));
  write_golden("a_b", {{0, 2, 1, 1}});
  ASSERT_EQ(compare_network("--op_name a/b --topn 3 -alg 0 -max 2 -overflow_detection"), 0) << last;
  EXPECT_EQ(summary()["files"].size(), 5U);
  EXPECT_EQ(summary()["verdict"], nullptr);
  EXPECT_THAT(last.err, HasSubstr("overflows"));
  EXPECT_EQ(scratch.read("out/a_b_output_0_0.csv"),
            "Index,N C H W,NPUDump,GroundTruth,AbsoluteError,RelativeError\n"
            "0,0 0 0 0,1.000000\t,0.000000\t,1.000000\t,-\t\n"
            "1,1 0 0 0,3.000000\t,2.000000\t,1.000000\t,0.500000\t\n"
            "2,2 0 0 0,5.000000\t,1.000000\t,4.000000\t,4.000000\t\n"
            "3,3 0 0 0,inf\t,1.000000\t,-\t,-\t\n");
  EXPECT_EQ(scratch.read("out/a_b_output_0_summary.txt"),
            "TotalCount:4\nNPUDump:a/b\nGroundTruth:a/b\nFormat:N C H W\nMinAbsoluteError:0.000000\n"
            "MaxAbsoluteError:4.000000\nMinRelativeError:0.000000\nMaxRelativeError:4.000000\n");
  const auto ranking = [&](const char* kind) {
    return ResultTable(scratch.path(fmt::format("out/a_b_output_0_{}_error_topn.csv", kind))).column("Index");
  };
  EXPECT_THAT(ranking("absolute"), ElementsAre("3", "2", "1"));
  EXPECT_THAT(ranking("relative"), ElementsAre("2", "1", "3"));
  const TensorView array = dump::read_npy(scratch.path("out/a_b_output_0.npy")).view;
  EXPECT_EQ(array.type, ElementType::kFloat16);
  EXPECT_THAT(values_of(array), ElementsAre(1, 3, 5, kInf));
}

TEST_F(SingleOperator, NumbersEveryLineAndKeepsTheSignOfZero) {
  Tensor golden{std::vector<double>(1212), Shape{1, 1, 12, 101}};
  write_output("old/Relu.a", golden);
  golden.values.back() = -0.0;
  write_output("npu/Relu.a", golden);
  ASSERT_EQ(compare("-m npu -g old -op a"), 0) << last;
  std::string expected = "Index,N C H W,NPUDump,GroundTruth,AbsoluteError,RelativeError\n";
  for (int i = 0; i < 1212; ++i) {
    expected += fmt::format("{},0 0 {} {},{}0.000000\t,0.000000\t,0.000000\t,-\t\n", i, i / 101, i % 101,
                            i == 1211 ? "-" : "");
  }
  EXPECT_EQ(scratch.read("out/a_output_0_0.csv"), expected);
}

TEST_F(SingleOperator, PicksTheTensorOrSaysWhyNot) {
  write_chain({0, 0});
  write_dump("npu/Relu.op2", {.inputs = {off_by(1)}, .outputs = {off_by(0), off_by(2), off_by(0)}});
  write_npy("golden/op2.1.1.npy", off_by(0));
  ASSERT_EQ(compare_network("-op op2 --input_tensor 0"), 0) << last;
  EXPECT_THAT(scratch.read("out/op2_input_0_summary.txt"), HasSubstr("MaxAbsoluteError:4.0"));
  ASSERT_EQ(compare_network("-op op2 --output_tensor 1"), 0) << last;
  EXPECT_THAT(scratch.read("out/op2_output_1_summary.txt"), HasSubstr("MaxAbsoluteError:8.0"));
  for (const char* options : {"op2 -o 2", "op2 -o 3", "op2 -i 1", "x", "opp2"}) {
    compare_network(fmt::format("-op {}", options));
    EXPECT_TRUE(refused({words(options)[0]})) << options;
  }
  EXPECT_THAT(last.err, HasSubstr("did you mean op2"));
}

TEST_F(SingleOperator, ListsChannelsLastDataInNchwOrder) {
  const Tensor tensor{.values = {1, 2, 3, 4, 5, 6}, .shape = Shape{1, 1, 2, 3}, .format = Format::kNHWC};
  write_output("npu/Relu.a", tensor);
  ASSERT_EQ(compare("-m npu -g npu -op a"), 0) << last;
  const TensorView array = dump::read_npy(scratch.path("out/a_output_0.npy")).view;
  EXPECT_THAT(array.shape, ElementsAre(1, 3, 1, 2));
  EXPECT_THAT(values_of(array), ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(SingleOperator, SplitsTheListingAndRemovesEarlierParts) {
  Tensor tensor{std::vector<double>(10'001)};
  std::iota(tensor.values.begin(), tensor.values.end(), 0);
  write_output("npu/Relu.a", tensor);
  scratch.write("out/a_output_0_notes.csv", "not ours");
  ASSERT_EQ(run("-m npu -g npu -out out -op a --max_line 10000"), 0) << last;
  EXPECT_EQ(ResultTable(scratch.path("out/a_output_0_0.csv")).rows().size(), 10'000U);
  EXPECT_THAT(ResultTable(scratch.path("out/a_output_0_10000.csv")).column("NPUDump"),
              ElementsAre("10000.000000"));
  EXPECT_EQ(ResultTable(scratch.path("out/a_output_0_absolute_error_topn.csv")).rows().size(), 20U);
  ASSERT_EQ(run("-m npu -g npu -out out -op a --ignore_single_op_result"), 0) << last;
  EXPECT_THAT(scratch.list("out"),
              ElementsAre("a_output_0.npy", "a_output_0_absolute_error_topn.csv", "a_output_0_notes.csv",
                          "a_output_0_relative_error_topn.csv", "a_output_0_summary.txt"));
}

TEST_F(SingleOperator, ShortensFileNamesThatAreTooLong) {
  const std::string name(260, 'n');
  scratch.write("npu/123", dump_bytes({.outputs = {off_by(0)}}));
  scratch.write("npu/mapping.csv", fmt::format("123,Relu.{}.1.2.3\n", name));
  ASSERT_EQ(compare("-m npu -g npu -op " + name), 0) << last;
  const std::string list = scratch.read("out/simple_op_mapping.csv");
  EXPECT_THAT(list, HasSubstr(fmt::format("{},{}_output_0_summary.txt\n", file().substr(4), name)));
  EXPECT_THAT(scratch.read(file()), StartsWith("TotalCount:4"));
}

TEST_F(SingleOperator, NeverReplacesAGoldenOfItsResultsName) {
  write_network({{"conv"}});
  write_output("npu/Conv2D.conv", off_by(1));
  write_npy("golden/conv_output_0.npy", off_by(0));
  compare_network("-op conv -out golden");
  EXPECT_TRUE(refused({"conv_output_0.npy", "-out"}));
  EXPECT_THAT(scratch.list("golden"), ElementsAre("conv_output_0.npy"));
  EXPECT_EQ(scratch.read("golden/conv_output_0.npy"), npy_bytes(off_by(0)));
}

TEST_F(PlainFiles, TwoFilesPrintTheirMetricsAndWriteNothing) {
  write_npy("a b.npy", off_by(1));
  write_npy("黄金.npy", {{1, 2, 3, 4}, Shape{2, 2}});
  ASSERT_EQ(compare("-alg 1,3 -g 黄金.npy -m", {"a b.npy"}), 0) << last;
  EXPECT_EQ(summary()["metrics"],
            json({{"MaxAbsoluteError", "4.000000"}, {"RelativeEuclideanDistance", "1.000000"}}));
  EXPECT_EQ(summary()["verdict"], nullptr);
  EXPECT_EQ(summary()["files"], json::array());
  EXPECT_THAT(scratch.list("out"), IsEmpty());
  const std::string torch_file = source_path("tests/accuracy/dump/torch_files/float32.pt");
  ASSERT_EQ(compare("", {"-m", torch_file, "-g", torch_file}), 0) << last;
  EXPECT_EQ(summary()["metrics"]["MaxAbsoluteError"], "0.000000");
}

TEST_F(PlainFiles, RawFilesTakeTheirTypeAndShapeFromOptionsOrPartner) {
  write_npy("a.npy", {{1, 2, 3, 4, 5, 6}, Shape{2, 3}});
  scratch.write("single.bin", raw_bytes({{1, 2, 3, 4, 5, 7}}));
  scratch.write("half.bin", raw_bytes(half({1, 2, 3, 4, 5, 7})));
  scratch.write("cut.npy", "\x93NUMPY");
  for (const char* line : {"-m single.bin", "-m half.bin --dtype float16", "-m single.bin --shape 1,2,3"}) {
    ASSERT_EQ(compare(line, {"-g", "a.npy"}), 0) << line << last;
    EXPECT_EQ(summary()["metrics"]["MaxAbsoluteError"], "1.000000") << line;
  }
  const std::vector<std::pair<std::string, Texts>> cases{
      {"-m half.bin -g a.npy", {"half.bin", "a.npy", "12 bytes", "24 bytes", "--dtype"}},
      {"-m single.bin -g a.npy --shape 3,2", {"single.bin", "a.npy"}},
      {"-m single.bin -g a.npy --shape 5", {"single.bin", "a.npy"}},
      {"-m single.bin -g half.bin", {"--dtype"}},
      {"-m a.npy -g cut.npy", {"cut.npy"}}};
  for (const auto& [line, texts] : cases) {
    compare(line);
    EXPECT_TRUE(refused(texts)) << line;
  }
}

TEST_F(PlainFiles, FoldersPairByKey) {
  for (const char* name : {"a/layer10.npy", "a/layer9.npy", "a/odd.npy", "a/only.npy"})
    write_npy(name, off_by(1));
  for (const char* name : {"b/layer10.0.1700000000.npy", "b/layer9.npy", "b/extra.npy"})
    write_npy(name, off_by(0));
  write_npy("b/odd.npy", {{1}});
  ASSERT_EQ(compare("-m a -g b"), 0) << last;
  EXPECT_THAT(tensors(), ElementsAre("layer9:output:0", "layer10:output:0", "NaN", "NaN", "NaN"));
  EXPECT_THAT(table().column("NPUDump"), ElementsAre("layer9.npy", _, "odd.npy", "only.npy", "*"));
  EXPECT_THAT(table().column("GroundTruth"), ElementsAre(_, "layer10.0.1700000000.npy", _, "*", "extra.npy"));
  EXPECT_THAT(table().header(), Not(Contains("Address")));
  EXPECT_EQ(summary()["first_divergence"], "layer9");
  run("-m a -g b");
  EXPECT_THAT(last.out, HasSubstr("--pairs"));
  ASSERT_EQ(compare("-m a -g b -op layer10"), 0) << last;
  EXPECT_THAT(scratch.list("out"), Contains("layer10_output_0.npy"));
}

TEST_F(PlainFiles, PairsGiveTheRowsHoweverTheyWereSaved) {
  for (const char* name : {"a/z.npy", "a/sub/y.npy", "b/g.npy"}) write_npy(name, off_by(0));
  for (const char* text :
       {"z.npy,g.npy\n\nsub/y.npy,g.npy", "\xEF\xBB\xBFz.npy;g.npy;\r\nsub/y.npy;g.npy;\r\n",
        "\"z.npy\", g.npy\n,\nsub/y.npy , g.npy\n", "Run 7\nmine,golden\nz.npy,g.npy\nsub/y.npy,g.npy\n"}) {
    scratch.write("pairs.csv", text);
    ASSERT_EQ(compare("-m a -g b --pairs pairs.csv"), 0) << text << last;
    EXPECT_THAT(tensors(), ElementsAre("z:output:0", "y:output:0")) << text;
  }
  scratch.write("pairs.csv", "z.npy,g.npy\nmissing.npy,g.npy\n");
  EXPECT_EQ(compare("-m a -g b --pairs pairs.csv"), 3) << last;
  EXPECT_EQ(summary()["unreadable"], json({"a/missing.npy"}));
  for (const std::string mistyped : {"z,g\n", "x,x\n", "mine,golden\nx,y\n"}) {
    scratch.write("pairs.csv", mistyped + "z.npy,g.npy\n");
    EXPECT_EQ(compare("-m a -g b --pairs pairs.csv"), 3) << mistyped << last;
  }
  scratch.write("pairs.csv", "z.npy,g.npy\nz.npy\n");
  compare("-m a -g b --pairs pairs.csv");
  EXPECT_TRUE(refused({"pairs.csv", "line 2"}));
  scratch.write("pairs.csv", "\xB2\xE2\xCA\xD4\nz.npy,g.npy\n");
  EXPECT_EQ(compare("-m a -g b --pairs pairs.csv"), 0) << last;
  for (const char* text : {"z.npy,g.npy\n\xB2\xE2.npy,g.npy\n", "\xB2\xE2,g\nz.npy,g.npy\n"}) {
    scratch.write("pairs.csv", text);
    compare("-m a -g b --pairs pairs.csv");
    EXPECT_TRUE(refused({"pairs.csv", "save it as UTF-8"})) << text;
  }
}

TEST_F(Scan, NamesTheFirstSource) {
  write_dump("npu/Relu.fine", {.inputs = {half({1})}, .outputs = {{{65504}}}});
  write_dump("npu/Exp.source", {.inputs = {half({1})}, .outputs = {half({kNan, kInf, -kInf, 65504})}});
  write_dump("npu/Add.victim", {.inputs = {half({kNan})}, .outputs = {half({kNan})}});
  ASSERT_EQ(compare("-m npu -overflow_detection"), 0) << last;
  EXPECT_EQ(scratch.read(file()),
            "OpType,NPUDump,TensorIndex,DataType,Shape,NaNCount,InfCount,SaturatedCount,Source\r\n"
            "Exp,source,source:output:0,float16,[4],1,2,1,YES\r\n"
            "Add,victim,victim:input:0,float16,[1],1,0,0,NO\r\n"
            "Add,victim,victim:output:0,float16,[1],1,0,0,NO\r\n");
  EXPECT_EQ(summary()["first_overflow"], "source");
  EXPECT_EQ(summary()["scanned"], 6);
  EXPECT_EQ(summary()["abnormal"], 3);
  run("-m npu");
  EXPECT_THAT(last.out, StartsWith("Nothing was compared"));
}

TEST_F(Scan, TakesUndumpedInputsFromTheNetwork) {
  write_chain({kNan, kNan});
  ASSERT_EQ(compare("-m npu"), 0) << last;
  EXPECT_THAT(table().column("Source"), ElementsAre("YES", "YES"));
  ASSERT_EQ(compare("-m npu -f model.json"), 0) << last;
  EXPECT_THAT(table().column("Source"), ElementsAre("YES", "NO"));
}

TEST_F(Scan, IgnoresPaddingAndNamesDamagedFiles) {
  write_output("npu/Relu.a", {.values = {1, kNan},
                              .shape = Shape{1, 1, 1, 1, 2},
                              .format = Format::kNC1HWC0,
                              .original_shape = {1, 1, 1, 1}});
  scratch.write("npu/Relu.b.1.2.3", "short");
  ASSERT_EQ(compare("-m npu"), 3) << last;
  EXPECT_THAT(table().rows(), IsEmpty());
  EXPECT_EQ(summary()["first_overflow"], nullptr);
  EXPECT_EQ(summary()["unreadable"], json({"npu/Relu.b.1.2.3"}));
}

TEST_F(Scan, RefusesWhatNeedsGoldens) {
  write_chain({0});
  for (const char* options :
       {"-alg 0", "-op op1", "-q model.json", "-f .", "--report out/a.html", "--tolerance 1",
        "--fail-on divergence", "--fail-if MaxAbsoluteError>1", "--gate g", "--baseline b"}) {
    compare("-m npu", words(options));
    EXPECT_TRUE(refused({"-g"})) << options;
  }
  write_output("hollow/Relu.a", {});
  compare("-m hollow");
  EXPECT_TRUE(refused({"hollow"}));
}

}  // namespace
}  // namespace ascendtool::test
