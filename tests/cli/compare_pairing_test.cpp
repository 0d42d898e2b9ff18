// `ascendtool compare`: which folders are read, which operators get rows, and with which goldens.

#include <fmt/core.h>

#include "cli/compare_fixture.h"

namespace ascendtool::test {
namespace {

using testing::_;
using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

using Compare = CompareFixture;

TEST_F(Compare, WarnsOfAFileWhoseLongNameIsLost) {
  write_chain({0});
  scratch.write("npu/12345", dump_bytes({.outputs = {off_by(0)}}));
  scratch.write("npu/mapping.csv", "1.23E+4,Relu.op2.1.2.3\n");
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_THAT(last.err, ContainsRegex("mapping.csv.*12345"));
}

TEST_F(Compare, GivesRowsToTheDumpedMembersOfAGroup) {
  const Texts origin{"a"};
  write_network({{.name = "inner", .origins = origin, .multi_op = true},
                 {.name = "idle1", .origins = Texts{"b"}},
                 {.name = "outer", .origins = origin, .outputs = {{"a"}}, .multi_op = true},
                 {.name = "idle2", .origins = Texts{"b"}},
                 {.name = "added", .origins = Texts{}}});
  for (const char* name : {"npu/Relu.inner", "npu/Relu.outer", "npu/Relu.added"})
    write_output(name, off_by(0));
  write_golden("a");
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_THAT(tensors(), ElementsAre("outer:output:0", "NaN", "added:output:0"));
  EXPECT_THAT(table().column("NPUDump"), ElementsAre("inner,outer", "idle1,idle2", "added"));
  EXPECT_THAT(table().column("GroundTruth"), ElementsAre("a", "b", "*"));

  ASSERT_EQ(compare_network("-s 0"), 0) << last;
  EXPECT_THAT(tensors(), ElementsAre("outer:output:0"));

  ASSERT_EQ(compare_network("--mapping"), 0) << last;
  EXPECT_THAT(scratch.list("out"), ElementsAre(MatchesRegex("mapping_[0-9]{14}\\.csv")));
  EXPECT_THAT(tensors(), ElementsAre("inner:output:0", "outer:output:0", "NaN", "NaN", "added:output:0"));
  EXPECT_THAT(table().column("NPUDumpPath"),
              ElementsAre(StartsWith(scratch.path("npu/Relu.inner")), _, "NaN", "NaN", _));
  EXPECT_EQ(table().cell("outer:output:0", "GroundTruthPath"),
            scratch.path("golden/a.0.1700000000000000.npy"));
  EXPECT_EQ(summary()["verdict"], nullptr);
  EXPECT_EQ(summary()["not_compared"], 0);
}

TEST_F(Compare, GivesRowsToTheEndsOfAnL1Group) {
  const auto member = [](const char* name, const char* origin) {
    return JsonOperator{.name = name, .origins = Texts{origin}, .outputs = {{origin}}, .l1_group = "7"};
  };
  write_network({member("p", "a"), member("q", "b"), member("r", "a")});
  write_golden("a");
  for (const char* name : {"npu/Relu.q", "npu/Relu.r", "npu/Relu.p"}) write_output(name, off_by(0));
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_THAT(tensors(), ElementsAre("q:output:0", "p:output:0"));
  EXPECT_THAT(table().column("NPUDump"), Each("p,r,q"));
  EXPECT_THAT(table().column("GroundTruth"), Each("a,b"));
  for (const char* name : {"npu/Relu.q", "npu/Relu.p"}) write_output(name, off_by(0));
  compare_network();
  EXPECT_THAT(tensors(), ElementsAre("p:output:0"));
}

TEST_F(Compare, LeavesOutWhatIsQuantised) {
  write_network({{"x", "Data"},
                 {"c_quant_layer", "AscendQuant", {"x:0"}, {}, {{.dtype = "DT_INT8"}}},
                 {"c", "Conv2D", {"c_quant_layer:0"}, {}, {{.dtype = "DT_INT32"}}},
                 {"c_dequant_layer", "AscendDequant", {"c:0"}, {}, {{.dtype = "DT_FLOAT16"}}}});
  for (const char* name : {"c_quant_layer", "c", "c_dequant_layer"}) {
    write_dump(fmt::format("npu/Op.{}", name), {.inputs = {off_by(0)}, .outputs = {off_by(0.4)}});
    write_golden(name);
  }
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_THAT(tensors(), ElementsAre("NaN", "c_quant_layer:input:0", "c_dequant_layer:output:0"));
  EXPECT_EQ(summary()["first_divergence"], "c_dequant_layer");
  compare_network("-op c");
  EXPECT_TRUE(refused({"-op c"}));
}

TEST_F(Compare, TakesHostArraysUnderQAlone) {
  write_network({{.name = "layer", .origins = Texts{"float_layer"}}}, "amct.json");
  write_npy("host/layer.0.1.npy", half({1, 2, 3, 65504}));
  write_golden("float_layer");
  ASSERT_EQ(compare("-m host -g golden --quant_fusion_rule_file amct.json -overflow_detection -advisor"), 0)
      << last;
  EXPECT_EQ(table().cell("layer:output:0", "MaxAbsoluteError"), "65500.000000");
  EXPECT_THAT(table().header(), Not(Contains("Address")));
  EXPECT_THAT(table().header(), Not(Contains("OverFlow")));
  EXPECT_THAT(scratch.read("out/advisor_summary.txt"), HasSubstr("Global Consistency"));
}

TEST_F(Compare, TakesARunWithFusionOffAsGolden) {
  write_network({{.name = "fused", .origins = Texts{"conv", "bn"}, .outputs = {{"bn"}}}});
  write_network({{"conv"}, {.name = "scale", .origins = Texts{"bn"}}}, "off.json");
  write_output("npu/Conv2D.fused", off_by(1));
  write_output("off/Scale.scale", {.values = {1, 2, 3, 4}, .address = 8});
  ASSERT_EQ(compare("-m npu -g off -f model.json --close_fusion_rule_file off.json"), 0) << last;
  EXPECT_THAT(table().column("GroundTruth"), ElementsAre("conv,scale"));
  EXPECT_THAT(table().column("Address.1"), ElementsAre("NaN"));
  EXPECT_THAT(table().column("MaxAbsoluteError"), ElementsAre("4.000000"));
}

TEST_F(Compare, PairsTwoDeviceRunsByStem) {
  write_output("old/Relu.gone", off_by(0));
  write_dump("npu/Conv2D.z", {.inputs = {off_by(1)}, .outputs = {off_by(0), off_by(0)}});
  write_output("npu/Relu.new", off_by(0));
  write_dump("old/Other.z", {.inputs = {{.values = {1, 2, 3, 4}, .address = 8}}, .outputs = {off_by(0)}});
  ASSERT_EQ(compare("-m npu -g old"), 0) << last;
  EXPECT_THAT(tensors(), ElementsAre("z:input:0", "z:output:0", "z:output:1", "NaN", "NaN"));
  EXPECT_THAT(table().column("Index"), ElementsAre("0", "0", "0", "1", "2"));
  EXPECT_THAT(table().column("OpType"), ElementsAre("Conv2D", _, _, "NaN", "NaN"));
  EXPECT_THAT(table().column("NPUDump"), ElementsAre("z", _, _, "new", "*"));
  EXPECT_THAT(table().column("GroundTruth"), ElementsAre("z", _, _, "*", "gone"));
  EXPECT_EQ(table().cell("z:input:0", "Address.1"), "8");
  EXPECT_EQ(summary()["verdict"], "inputs_differ");
}

TEST_F(Compare, JoinsManualShardsUnlessFftsKeepsThem) {
  const std::string cut = R"({"threadMode": 0, "slice_instance_num": 2, "outputCutList": [[2]]})";
  const std::string name = "net_sgt_graph_0_conv";
  write_network({{.name = name + "_lxslice2", .origins = Texts{"c"}, .outputs = {{"c"}}},
                 {.name = name + "_lxslice10", .origins = Texts{"c"}, .outputs = {{"c"}}}});
  for (const auto& [slice, first] : {std::pair(10, 3.0), {2, 1.0}}) {
    scratch.write(fmt::format("npu/Conv2D.{}_lxslice{}.1.2.3.4.0.0.0", name, slice),
                  dump_bytes({.outputs = {{{first, first + 1}}}, .attributes = {{"cut", cut}}}));
  }
  write_golden("c");
  for (const char* line : {"-m npu -g golden -f model.json", "-m npu -g npu"}) {
    ASSERT_EQ(compare(line), 0) << last;
    EXPECT_THAT(tensors(), ElementsAre(name + ":output:0"));
    EXPECT_THAT(table().column("MaxAbsoluteError"), ElementsAre("0.000000"));
  }
  ASSERT_EQ(compare("-m npu -g npu -ffts"), 0) << last;
  EXPECT_THAT(table().column("Shape"), ElementsAre("[2]", "[2]"));
}

TEST_F(Compare, FindsTheDumpFolderBelowAPath) {
  write_chain({0}, "npu/2024/0/model/1/0");
  write_chain({1}, "npu/2024/1/model/1/0");
  write_chain({2}, "npu/2024/1/model/1/7");
  compare_network("--device 1");
  EXPECT_TRUE(refused({"--device", "--step", "npu/2024/1/model/1/0", "npu/2024/1/model/1/7"}));
  compare_network("--step 3");
  EXPECT_TRUE(refused({"--device", "--step", "npu/2024/0/model/1/0"}));
  ASSERT_EQ(compare_network("--device 1 --step 0"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("npu/2024/1/model/1/0"));
  EXPECT_EQ(table().cell("op1:output:0", "MaxAbsoluteError"), "4.000000");

  // The filter spares a golden with one leaf, and a path that is a leaf.
  ASSERT_EQ(compare("-m npu -g npu/2024/0 --step 7"), 0) << last;
  EXPECT_EQ(table().cell("op1:output:0", "MaxAbsoluteError"), "8.000000");
  ASSERT_EQ(compare("-m npu/2024/0/model/1/0 -g npu --step 7"), 0) << last;
  EXPECT_EQ(table().cell("op1:output:0", "MaxAbsoluteError"), "8.000000");
}

TEST_F(Compare, BatchTakesTheLastStepOfEachModel) {
  write_chain({1, 0}, "2024/0/ge_default_111_7/1/9");
  write_chain({0, 0}, "2024/0/ge_default_111_7/1/10");
  write_chain({0, 1}, "2024/1/ge_default_111_7/1/2");
  write_chain({0, 0}, "2024/1/unknown/1/2");
  scratch.write("graphs/a.json", network_json({{"other"}}, "ge_default_111_8"));
  scratch.write("graphs/b.json", network_json({{"op1"}, {"op2"}}, "ge_default_222_7"));
  ASSERT_EQ(compare("-m 2024 -g golden -f graphs"), 0) << last;
  EXPECT_THAT(scratch.list("out"), ElementsAre(StartsWith("0_ge_default_111_7_10_result_"),
                                               StartsWith("1_ge_default_111_7_2_result_")));
  EXPECT_EQ(summary()["compared"], 4);
  EXPECT_EQ(summary()["first_divergence"], "op2");
  EXPECT_THAT(last.err, HasSubstr("unknown"));
  ASSERT_EQ(compare("-m 2024 -g golden -f graphs --device 0 --step 9"), 0) << last;
  EXPECT_EQ(summary()["first_divergence"], "op1");
  ASSERT_EQ(run("-m 2024 -g golden -f graphs -out out"), 0) << last;
  EXPECT_THAT(last.out, testing::ContainsRegex("0_ge_default_111_7_10 +2 of 2 +none *\n"
                                               " +1_ge_default_111_7_2 +2 of 2 +divergence +op2\n"));
}

}  // namespace
}  // namespace ascendtool::test
