// The built-in rules. Unless an outline says otherwise, a tensor has 8 elements and 16 bytes.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text/text.h"
#include "fusion/advised.h"
#include "fusion/dataflow.h"
#include "support/model_files.h"
#include "support/scratch.h"

namespace ascendtool::test {
namespace {

using fusion::OperatorClass;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Cases = std::vector<std::pair<std::string, std::string>>;

/// `x` is an input and `w` a constant.
std::string with_sources(const std::string& outline) { return "x Data; w Const; " + outline; }

void expect_each(std::string Advised::* part, const Cases& cases) {
  for (const auto& [outline, expected] : cases)
    EXPECT_EQ(advised(with_sources(outline)).*part, expected) << outline;
}

OperatorClass class_of_last(const std::string& outline, const fusion::ClassOverrides& overrides = {}) {
  const Scratch scratch;
  const model::Model model =
      model::read_model(scratch.write("model", om_of(with_sources(outline))), fusion::attribute_keys());
  return dataflow_of(model.graphs.at(0), overrides).nodes.back().op_class;
}

TEST(OperatorClasses, TheFirstRuleThatAppliesDecides) {
  const std::vector<std::pair<OperatorClass, std::string>> table{
      {OperatorClass::kExcluded,
       "Const|Constant|FileConstant|Shape x|Relu w|Add w - w ^x|Data|AippData|RefData|Variable|NetOutput x|"
       "PlaceHolder|End x|Relu x imply_type=3|Relu x _ge_attr_op_kernel_lib_name=aicpu_tf_kernel|"
       "ConcatD x _no_task=true|Relu x _pattern=ElemWise fusion_scope=0"},
      {OperatorClass::kCube,
       "Conv2D x w|MatMulV2 x|Gemm x|Custom x _pattern=Convolution|Custom x _pattern=BatchMatmul|"
       "TransData x _kernelname=te_fused_op_trans_data_mat_mul_fix_pipe_1f|"
       "ReadSelect x _is_fusion_op=true _kernelname=k_conv2d|Conv2D x fusion_scope=3"},
      {OperatorClass::kElementwise,
       "Relu x|Relu ^w|Add x w|Cast x _pattern=ElemWise|Custom x _pattern=Broadcast|Relu x _no_task=false|"
       "Relu x _fe_imply_type=3 imply_type=1|Relu x _pattern=ElemWise fusion_scope=-4|"
       "Relu x _kernelname=te_relu_pool|Relu x _is_compiled_fusion_op=true _pattern=Opaque|"
       "AutomaticBufferFusionOp x _kernelname=te_fused_op_mul_add_1f"},
      {OperatorClass::kQuant, "AscendQuant x|DequantizeLinear x|Custom x _pattern=requant_s16"},
      {OperatorClass::kReduce, "ReduceMeanD x|Custom x _pattern=CommReduce"},
      {OperatorClass::kPool, "MaxPoolV3 x|Pooling x _pattern=Convolution"},
      {OperatorClass::kMovement, "TransData x|TileD x _pattern=Broadcast"},
      {OperatorClass::kOther,
       "Custom x|relu x|Cast x _pattern=Opaque|RandomUniform w|Conv2D x "
       "_kernelname=te_fused_op_conv2d_pool_1f|"
       "Mul x _kernelname=te_fused_op_mul_reduce_sum_d_1f"}};
  for (const auto& [expected, operators] : table) {
    for (const std::string_view op : split(operators, '|'))
      EXPECT_EQ(class_of_last(fmt::format("op {}", op)), expected) << op;
  }
}

TEST(OperatorClasses, ConstantsSpreadExceptThroughTheAiCpu) {
  EXPECT_EQ(class_of_last("s Shape x; a Cast s; op Mul a w"), OperatorClass::kExcluded);
  EXPECT_EQ(class_of_last("a Cast w imply_type=3; op Mul a w"), OperatorClass::kElementwise);
}

TEST(OperatorClasses, AUsersClassOutranksAllButExclusion) {
  const fusion::ClassOverrides overrides{{"Cast", OperatorClass::kQuant}};
  EXPECT_EQ(class_of_last("op Cast x _pattern=Opaque", overrides), OperatorClass::kQuant);
  EXPECT_EQ(class_of_last("op Cast x _kernelname=te_fused_op_pool_1f", overrides), OperatorClass::kQuant);
  EXPECT_EQ(class_of_last("op Cast w", overrides), OperatorClass::kExcluded);
}

TEST(Grouping, JoinsWhatOneKernelCanHold) {
  expect_each(&Advised::groups,
              {{"c Conv2D x w; s Sigmoid c; m Mul c s; q AscendQuant m", "c+s+m+q"},
               {"a Relu x; c Conv2D a; d Conv2D c", ""},
               {"c Conv2D x; t TransData c; a Relu t; p MaxPool a; b Relu p", ""},
               {"a Relu x; cpu Cast a imply_type=3; b Relu cpu", ""},
               {"a Relu w; b Relu a", ""},
               {"a Relu x; b Relu x ^a", ""},
               {"a Relu x; b Relu a ^a", "a+b"},
               {"a Relu x; r ReduceSum a; b Relu r", "a+r"},
               {"c Conv2D x; a Relu c; r ReduceSum a", "c+a"},
               {"c Conv2D x _kernelname=te_fused_op_conv2d_relu_1f; q AscendQuant c", "c+q"},
               // A group with a Cube operator is tried first and takes no other; then the latest is.
               {"c Conv2D x; d Conv2D x; add Add d c", "d+add"},
               {"c Conv2D x; a Relu x; add Add a c", "c+add"},
               {"a Relu x; b Relu x; add Add a b", "a+b+add"},
               // The second edge from a to m is not fusible.
               {"a Relu x outputs=2; m Mul a a:1; b Relu a:1; c Relu a:1; d AddN a:1 a:1 a:1 a:1", ""},
               {"a Relu x; r ReduceSum a; m Mul a r", "a+r"}});
}

TEST(Grouping, NamesItsPatterns) {
  expect_each(&Advised::patterns, {{"c MatMul x; q AscendDequant c", "cube_vector"},
                                   {"q AscendDequant x; r ReduceSum q", "vector_reduce"},
                                   {"a Relu x; q AscendQuant a", "vector_chain"}});
}

TEST(Grouping, ListsMembersByPosition) {
  expect_each(&Advised::groups, {{"add Add a b; b Relu x; a Relu x", "b+a+add"},
                                 {"add Add a b; b Relu x ^a; a Relu x", "a+b+add"},
                                 {"late Relu a; a Relu x; other Relu a", "a+late+other"},
                                 {"m Merge x next; a Relu m; b Relu a; next NextIteration b", "a+b"},
                                 {"a Add x next; next RefNextIteration b; b Relu a", "a+b"}});
}

TEST(Grouping, GivesTheFirstReasonForABlockedEdge) {
  expect_each(&Advised::blocked,
              {{"a Relu x dims=-1,8; b Relu a reads=1,8", "a>b:dynamic_shape"},
               {"a Relu x; b Relu a reads=-2", "a>b:dynamic_shape"},
               {"a Relu x; b Relu a dims=-1,8", "a>b:dynamic_shape"},
               {"a Relu x; b Mul a a reads=8,1 dims=8,8", "a>b:reshape"},
               {"a Relu x; b Mul a x dims=2,8", "a>b:broadcast"},
               {"a Relu x; q AscendQuant a dims=1,32", ""},
               {"a Relu x dims=?; b Mul a x dims=2,8", ""},
               {"a Relu x; b Relu a; out NetOutput a a a a a ^a", ""},
               {"a Relu x; b Relu a; out NetOutput a a a a a a", "a>b:fan_out"},
               {"a Relu x; sum AddN a a a a a a a", "a>sum:fan_out"},
               {"a Relu x; sum AddN a w w w w w - ^x; b Relu sum", ""},
               {"a Relu x; sum AddN a w w w w w w; b Relu sum", "a>sum:inputs sum>b:inputs"},
               {"a Relu x; sum AddN a w w w w w w _is_fusion_op=true; b Relu sum", ""},
               {"c Conv2D x dims=-1; p MaxPool c", ""},
               {"e0 Relu x" + relu_chain(27), ""},
               {"e0 Relu x" + relu_chain(29), "e27>e28:size"},
               {"c Conv2D x; p GlobalAveragePool c; m Mul c p", "c>m:cycle"},
               {"c Conv2D x; p Custom x ^c; m Relu c ^p", "c>m:cycle"},
               // No operator leads from a to b, but the group c+d would.
               {"a Relu x; c Conv2D x; p Custom a; q Custom c; d Add c p; b Add a q", "a>b:cycle"},
               // The record is dropped once `last` joins the two after all.
               {"q Relu x; p Relu x; z Relu q ^p; v Add p q", "p>v:cycle"},
               {"q Relu x; p Relu x; z Relu q ^p; v Add p q; last Add p v", ""}});
}

TEST(Grouping, AShapeThatOnnxLeavesOpenBlocksNothing) {
  const Advised result = advised_file(as_wire(onnx_model(
      with_sources("k Neg w; c Conv x k dims=n,8; r Relu c dims=n,8; a Abs k; out NetOutput r a"))));
  EXPECT_EQ(result.groups, "c+r");
  EXPECT_EQ(result.saved_bytes, "null");
}

TEST(Gains, CountTheTransfersThatStayOnTheChip) {
  expect_each(&Advised::saved_bytes, {{"a Relu x; b Relu a", "32"},
                                      {"a Relu x; b Mul a a", "32"},
                                      {"a Relu x; b Relu a; p Custom x ^a", "32"},
                                      {"a Relu x; b Relu a; out NetOutput a", "16"},
                                      {"a Relu x; b Relu a; OUTPUT a:0", "16"},
                                      {"a Relu x outputs=2; b Relu a; out NetOutput a:1; OUTPUT a:1", "32"},
                                      {"c Conv2D x; s Sigmoid c; m Mul c s", "80"},
                                      {"a Relu x dims= dtype=1; b Relu a dims=", "8"},
                                      {"a Relu x dims=3 dtype=28; b Relu a dims=3", "4"},
                                      {"a Relu x dims=65536,65536; b Relu a", "17179869184"},
                                      {"a Relu x dims=4294967296,4294967296; b Relu a", "null"},
                                      {"a Relu x dtype=13; b Relu a; c Relu b", "null"},
                                      {"a Relu x dims=?; b Relu a", "null"}});
}

TEST(Gains, RankByTimeThenBytesThenPlace) {
  const std::string outline = R"(x Data;
      u Relu x dims=?; u2 Relu u;  a Relu x; b Relu x; b2 Relu b; a2 Relu a;  big Relu x dims=64; big2 Relu big;
      GRAPH sub; s Relu; s2 Relu s)";
  const Advised by_bytes = advised(outline);
  EXPECT_EQ(by_bytes.groups, "big+big2 a+a2 b+b2 s+s2 u+u2");
  EXPECT_EQ(by_bytes.graphs, "main main main sub main");
  EXPECT_EQ(by_bytes.time_us, "null null null null null");

  // a+a2 and b+b2 are equal to six decimals.
  const Advised by_time = advised(
      outline, {.profile = "Name,Duration(us)\nu,3\nu2,4\na,100\na2,1\nb,2\nb2,1.0000001\nbig,500\n"});
  EXPECT_EQ(by_time.groups, "u+u2 a+a2 b+b2 big+big2 s+s2");
  EXPECT_EQ(by_time.saved_us, "3 1 1 null null");
  EXPECT_EQ(by_time.time_us, "7 101 3 null null");
}

TEST(Hints, TriedByHasTheSinglePassNamesOfUnfusedMembers) {
  expect_each(&Advised::tried_by,
              {{"a Relu x pass_name_ub=Z pass_name=A; b Relu a pass_name=Z pass_name_ub=", "A+Z"},
               {"a Relu x pass_name=[GraphPass]; b Relu a _is_fusion_op=true pass_name_ub=Done", ""}});
  EXPECT_THAT(advised("a Relu pass_name_ub=SomePass; b Relu a").steps,
              AllOf(HasSubstr("SomePass"), HasSubstr("failed to build")));
}

TEST(Hints, NameThePassThatTheCompilerHasForAShape) {
  for (const auto& [outline, pass] :
       Cases{{"c Conv2D; s Sigmoid c; m Mul c s; q AscendQuant m", "TbeConvSigmoidMulQuantFusionPass"},
             {"c Conv2D _kernelname=te_fused_op_conv2d_sigmoid_0a1f; m Mul c; q AscendQuant m",
              "TbeConvSigmoidMulQuantFusionPass"},
             {"c Conv2D; r LeakyRelu c", "CommonRules0FusionPass"},
             {"c Conv2D; a Abs c; b Neg a", "TbeConvDoubleInFusionPass"},
             {"c Conv2D; d AscendDequant c; a Add d; q AscendQuant a", "TbeConv2DAddMulQuantPass"},
             {"c Conv2D; s Sigmoid c; m Mul c s", "No pass"},
             {"a Relu; b Abs; c Add a b", "AutomaticUbFusion"},
             {"c MatMul; a Gelu c", "ATbeMatMulElemwiseFusionPass"},
             {"e0 Relu" + relu_chain(5), "TbeEltwiseFusionPass"},
             {"e0 Relu" + relu_chain(6), "AutomaticUbFusion"},
             {"e0 Relu" + relu_chain(4) + "; q AscendQuant e4", "TbeEltwiseQuantFusionPass"},
             {"e0 Relu" + relu_chain(5) + "; q AscendQuant e5", "No pass"},
             {"a Square; r ReduceSumD a", "TbeReduceElemwiseFusionPass"},
             {"c Conv2D _kernelname=te_fused_op_conv2d_mystery_0a1f; r Relu c", "No pass"}})
    EXPECT_THAT(advised(outline).steps, HasSubstr(pass)) << outline;
}

TEST(Hints, DependOnWhetherTheModelIsCompiled) {
  EXPECT_THAT(advised("c Conv2D; r Relu c").steps,
              AllOf(HasSubstr("newer CANN"), Not(HasSubstr("by itself"))));
  EXPECT_THAT(advised_file(as_text(ge_model("c Conv2D; r Relu c"))).steps, HasSubstr("by itself"));
}

TEST(Findings, OperatorsOnTheAiCpu) {
  expect_each(
      &Advised::findings,
      {{"a Cast x imply_type=3; b TopK x _ge_attr_op_kernel_lib_name=aicpu_ascend_kernel", "aicpu:a aicpu:b"},
       {"a Cast x imply_type=1 _ge_attr_op_kernel_lib_name=AIcoreEngine", ""}});
}

TEST(Findings, ALayoutConvertedThereAndBack) {
  const std::string there = "t TransData x layout=NC1HWC0";
  expect_each(&Advised::findings, {{there + "; back TransData t", "transdata_round_trip:t+back"},
                                   {there + "; a Mul t t; b Relu a; back TransData b; p Custom ^a",
                                    "transdata_round_trip:t+a+b+back"},
                                   {there + "; back TransData t layout=NHWC", ""},
                                   {there + "; back TransData t dims=8,1", ""},
                                   {there + "; back TransData t _is_fusion_op=true", ""},
                                   {there + " _is_fusion_op=true; back TransData t", ""},
                                   {there + "; a Relu t; back TransData a; out NetOutput a", ""},
                                   {there + "; c Conv2D t; back TransData c", ""},
                                   {"t TransData w; back TransData t", ""}});
}

TEST(Findings, AnImageConvertedBeforeTheFirstConvolution) {
  const std::string rest = "; a Cast i; t TransData a; c Conv2D t w";
  expect_each(&Advised::findings, {{"i Data dims=1,3,64,64" + rest, "aipp_first_layer:a+t+c"},
                                   {"i Data dims=1,64,64,4" + rest, "aipp_first_layer:a+t+c"},
                                   {"i Data dims=1,5,64,64" + rest, ""},
                                   {"i Data dims=1,3,64" + rest, ""},
                                   {"i AippData dims=1,3,64,64" + rest, ""},
                                   {"i Data dims=1,3,64,64" + rest + "; out NetOutput a", ""},
                                   {"i Data dims=1,3,64,64; c Conv2D i", ""},
                                   {"i Data dims=1,3,64,64; a Cast i; c MatMul a", ""},
                                   {"i Data dims=1,3,64,64; a Cast i _is_fusion_op=true; c Conv2D a", ""}});
}

TEST(Findings, TheBusiestPipeOfASlowOperator) {
  const std::string header =
      "Op Name,Task Duration(us),mac_ratio,aiv_vec_ratio,aic_scalar_ratio,aic_mte2_ratio\n";
  for (const auto& [rows, expected] : Cases{{"op,20,0.81,0,0,0.5", "compute_bound:op"},
                                            {"op,20,N/A,0.9,0,0", "compute_bound:op"},
                                            {"op,20,0.85,0,0,0.9", "memory_bound:op"},
                                            {"op,20,0,0,0.9,0", "scalar_bound:op"},
                                            {"op,20,0.8,0,0,0", "low_utilization:op"},
                                            {"op,20,0,0,0,N/A", ""},
                                            {"op,19.9,0.9,0,0,0", ""},
                                            {"op,10,0.9,0,0,0\nop,30,N/A,0,0,0", "compute_bound:op"},
                                            {"op,30,0.9,0,0,0\nop,30,0.5,0,0,0", "low_utilization:op"}})
    EXPECT_EQ(advised("op Custom", {.profile = header + rows + "\n"}).findings, expected) << rows;
}

TEST(Findings, TheRatiosOfThe310BHaveOtherNames) {
  const std::string header =
      "Op Name,Task Duration(us),mac_exe_ratio,vec_exe_ratio,scalar_exe_ratio,mte2_exe_ratio\n";
  EXPECT_EQ(advised("op Custom", {.profile = header + "op,975,0,0.007,0.695,0.297\n"}).findings,
            "low_utilization:op");
  EXPECT_EQ(advised("op Custom", {.profile = header + "op,975,0,0.007,0.895,0.297\n"}).findings,
            "scalar_bound:op");
}

}  // namespace
}  // namespace ascendtool::test
