#include <fmt/core.h>

#include "profile/advice/simulated_run.h"
#include "profile/cost/kernel_group.h"

namespace ascendtool::test {
namespace {

using profile::KernelForm;
using profile::Operation;
using testing::HasSubstr;

double flops_of(const KernelForm& form) { return profile::cost_of(form).flops; }

TEST(ProfileKernelCostTest, KnowsOperationsUnderAllTheirNames) {
  for (const auto& [type, operation] : std::initializer_list<std::pair<std::string_view, Operation>>{
           {"MatMulV3", Operation::kProduct},
           {"aten::addmm", Operation::kProduct},
           {"BatchMatMulV2", Operation::kBatchProduct},
           {"GroupedMatmul", Operation::kGroupedProduct},
           {"MatmulAllReduce", Operation::kOther},
           {"Conv2D", Operation::kConvolution},
           {"aten::convolution_backward", Operation::kConvolution},
           {"FusedInferAttentionScore", Operation::kAttention},
           {"ConcatV2D", Operation::kConcat},
           {"ReduceMeanD", Operation::kMean},
           {"aten::add_", Operation::kAdd},
           {"aten::_log_softmax", Operation::kLogSoftmax},
           {"MyKernel", Operation::kOther},
           {"", Operation::kOther}})
    EXPECT_EQ(profile::operation_of_type(type), operation) << type;
}

TEST(ProfileKernelCostTest, CountsAProductInAnyLayout) {
  const auto npu = [](std::string inputs, std::string output, std::string formats = "") {
    return flops_of({.type = "MatMulV2",
                     .input_shapes = std::move(inputs),
                     .input_formats = std::move(formats),
                     .output_shapes = std::move(output)});
  };
  constexpr double kFlops = 2.0 * 64 * 32 * 16;
  EXPECT_DOUBLE_EQ(npu("64,32;32,16", "64,16"), kFlops);
  EXPECT_DOUBLE_EQ(npu("32,64;16,32;16", "64,16"), kFlops);
  EXPECT_DOUBLE_EQ(npu("2,4,16,16;1,2,16,16", "1,4,16,16", "FRACTAL_NZ;FRACTAL_NZ"), kFlops);
  EXPECT_DOUBLE_EQ(npu("5,64,32;5,32,16", "5,64,16"), 5 * kFlops);
  EXPECT_DOUBLE_EQ(npu("5,64,32;32,16", "5,64,16"), 5 * kFlops);
  EXPECT_EQ(npu("N/A", "N/A"), 0);
  EXPECT_EQ(npu("-1,32;32,16", "-1,16"), 0);
  const auto gpu = [](std::string name, std::string inputs) {
    return flops_of(
        {.name = std::move(name), .type = "aten::addmm", .core = "GPU", .input_shapes = std::move(inputs)});
  };
  EXPECT_DOUBLE_EQ(gpu("gemm", "16;64,32;32,16;;"), kFlops);
  EXPECT_DOUBLE_EQ(gpu("gemm", "64,16;64,32;32,16;;"), kFlops);
  EXPECT_EQ(gpu("cublasLt::splitKreduce_kernel", "16;64,32;32,16;;"), 0);
}

TEST(ProfileKernelCostTest, CountsConvolutionsAndAttention) {
  constexpr double kConvolution = 2.0 * (2 * 13 * 13) * (32 * 16 * 9);
  EXPECT_DOUBLE_EQ(flops_of({.type = "Conv2D",
                             .input_shapes = "2,1,13,13,16;9,2,16,16",
                             .input_formats = "NC1HWC0;FRACTAL_Z",
                             .output_shapes = "2,2,13,13,16"}),
                   kConvolution);
  EXPECT_DOUBLE_EQ(flops_of({.type = "Conv2DBackpropFilter",
                             .input_shapes = "2,1,13,13,16;4;2,2,13,13,16",
                             .input_formats = "NC1HWC0;NCHW;NC1HWC0",
                             .output_shapes = "9,2,16,16"}),
                   kConvolution);
  EXPECT_DOUBLE_EQ(flops_of({.name = "dgrad",
                             .type = "aten::convolution_backward",
                             .core = "GPU",
                             .input_shapes = "2,32,13,13;2,16,13,13;32,16,3,3"}),
                   kConvolution);
  constexpr double kAttention = 4.0 * 512 * 256 * 1024;
  EXPECT_DOUBLE_EQ(flops_of({.type = "FlashAttentionScore",
                             .input_shapes = "512,1,256;1024,1,256;1024,1,256",
                             .output_shapes = "1,2,512,8"}),
                   kAttention);
  EXPECT_DOUBLE_EQ(flops_of({.type = "FlashAttentionScore",
                             .input_shapes = "512,1,256;1024,1,256;1024,1,256;;2048,2048",
                             .output_shapes = "1,2,512,8"}),
                   kAttention / 2);
  EXPECT_DOUBLE_EQ(flops_of({.type = "FlashAttentionScore",
                             .input_shapes = "1,32,32,128;1,32,1024,128",
                             .output_shapes = "1,32,32,8"}),
                   kAttention);
  EXPECT_DOUBLE_EQ(flops_of({.name = "flash_fwd",
                             .type = "aten::_flash_attention_forward",
                             .core = "GPU",
                             .input_shapes = "1,512,2,128;1,1024,2,128",
                             .is_causal = true}),
                   kAttention / 2);
}

class ProfileKernelAdviceTest : public AdviceFixture {
 protected:
  /// This product runs at 200 TFLOPS, on 20 cores at 1650 MHz.
  static KernelCsv::Kernel good_product() {
    return {"MatMulV3", 687.195, "4096,4096;4096,4096",      "4096,4096", "DT_BF16",
            "AI_CORE",  1,       "20,680,22440000,0.9,0.8,0"};
  }

  /// This kernel has two inputs and one output of 100 MB each, and moves 1,000 GB/s.
  static KernelCsv::Kernel streaming(std::string type) {
    return {std::move(type), 300, "1000,50000;1000,50000", "1000,50000"};
  }
};

TEST_F(ProfileKernelAdviceTest, NamesEachKnownChainOnceForEachLayer) {
  for (const auto& [rule, types] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"rms_norm", "Cast Pows ReduceMean Add Rsqrt Mul Cast Mul"},
           {"rms_norm", "Cast Square MemSet ReduceMeanD Add Rsqrt Cast Cast Mul Cast Mul"},
           {"layer_norm", "ReduceMean Sub Pows ReduceMean Add Sqrt RealDiv Mul Add"},
           {"rotary", "Transpose Mul Slice Transpose Neg Slice ConcatD Mul Add"},
           {"rotary_tables", "Cos Mul Cast Sin Mul Cast"},
           {"swiglu", "Swish MatMulV2 Mul"},
           {"swiglu", "Slice Swish Slice Mul"},
           {"geglu", "Gelu MatMulV2 Mul"},
           {"gelu", "Mul Pows Mul Add Mul Tanh Add Mul"},
           {"attention", "BatchMatMulV2 Mul Add Cast SoftmaxV2 Cast BatchMatMulV2"},
           {"loss", "Cast LogSoftmaxV2 MemSet NLLLoss NLLLossGrad LogSoftmaxGrad Cast"},
           {"loss", "Cast ArgMaxWithValue Sub Index Exp ReduceSum Log RealDiv"},
           {"optimiser", "Mul Lerp Mul Addcmul Sqrt RealDiv Add Addcdiv"},
           {"optimiser", "ForeachAddList ForeachMulScalar ForeachAddList ForeachAddList"},
           {"add_norm", "Add RmsNorm"},
           {"chain", "Abs Exp Add Log"},
           {"transdata", "TransData"}}) {
    KernelCsv kernels;
    for (int layer = 0; layer < 7; ++layer) kernels.add_types(fmt::format("MatMulV2 {} MatMulV2", types));
    const nlohmann::json found = advice_on(kernels);
    EXPECT_TRUE(
        has(found["advice"], fmt::format(R"([{{"kind": "fusion", "rule": "{}", "count": 7}}])", rule)))
        << types;
  }
}

TEST_F(ProfileKernelAdviceTest, FindsAnUnnamedChainByItsRepeatsWithoutOverlap) {
  KernelCsv kernels;
  for (int parameter = 0; parameter < 30; ++parameter) kernels.add_types("Mul Abs Sub");
  kernels.add_types("MatMulV2 Exp Tanh Sign MatMulV2");
  const nlohmann::json found = advice_on(kernels);
  EXPECT_TRUE(has(found["advice"], R"([{"title": "The chain Mul, Abs, Sub is not fused, 30 times in a step",
                                        "time_ns": 900000, "saving_ns": 660000}])"));
  EXPECT_THAT(found["small_advice"], testing::IsEmpty());
}

TEST_F(ProfileKernelAdviceTest, TakesNeitherClippingForAnOptimiserNorMicroBatchesForLayers) {
  KernelCsv kernels;
  for (int batch = 0; batch < 4; ++batch) {
    kernels.add_types("Cos Mul Cast Sin Mul Cast");
    for (int layer = 0; layer < 8; ++layer) kernels.add_types("FlashAttentionScore");
  }
  kernels.add_types("ForeachNorm ForeachNorm ForeachMulScalar ForeachMulScalar ForeachAddList ApplyAdamWV2");
  EXPECT_THAT(advice_on(kernels)["advice"], testing::IsEmpty());
}

TEST_F(ProfileKernelAdviceTest, CountsTheFlopsOfAGpusOperatorOnceOverAllItsKernels) {
  const nlohmann::json found = advice_on(SimulatedRun([](SimulatedRun& simulated) {
    simulated.launch("aten::mm", 150, "[[1000, 1000], [1000, 1000]]");
    simulated.add_helper("splitKreduce_kernel", 50);
    simulated.sync();
  }));
  EXPECT_TRUE(
      has(found,
          R"({"flops": 2e9, "kernels": [{"name": "gemm", "calls": 1, "time_ns": 200000, "tflops": 10}]})"));
}

TEST_F(ProfileKernelAdviceTest, JudgesFloat32AndInt8ByTheirOwnPeaks) {
  KernelCsv::Kernel product = good_product();
  KernelCsv single;
  product.element_type = "FLOAT";
  single.add(product);
  EXPECT_TRUE(
      has(advice_on(single)["advice"], R"([{"kind": "shape", "rule": "float32", "is_upper_bound": true}])"));
  KernelCsv bytes;
  product.element_type = "INT8";
  bytes.add(product);
  EXPECT_NEAR(advice_on(bytes)["mfu"], 100 / 270.336, 0.001);
}

TEST_F(ProfileKernelAdviceTest, TakesTheStepsOfAKernelTableAlone) {
  write_output("a", "kernel_details.csv",
               "Step Id,Name,Start Time(us),Duration(us)\n1,a,0,100\n2,a,100,100\n");
  EXPECT_TRUE(has(advice(), R"({"steps": 2, "step_ns": 100000})"));
}

TEST_F(ProfileKernelAdviceTest, PricesAFusedKernelByTheRunsOwnBandwidth) {
  KernelCsv kernels;
  for (const char* const type : {"Mul", "Neg", "ConcatD", "Mul", "Add"}) kernels.add(streaming(type));
  const nlohmann::json found = advice_on(kernels);
  EXPECT_NEAR(found["reached"]["gb_per_s"], 1000, 0.01);
  // One read and one write stay, and four pauses go.
  EXPECT_NEAR(saving_us(found, "rotary"), 5 * 300 - 200 + 4, 0.01);
}

TEST_F(ProfileKernelAdviceTest, FindsAProductFarBelowTheRunsBestRate) {
  KernelCsv kernels;
  for (int i = 0; i < 8; ++i) kernels.add(good_product());
  kernels.add({"MatMulV3", 2749.45, "4096,4096;4097,4096", "4096,4097", "DT_BF16", "MIX_AIC", 1,
               "20,2700,89100000,0.27,0.44,0"});
  // Memory limits this one, so its low FLOP rate is no fault.
  kernels.add({"MatMulV2", 135, "1,8192;8192,8192", "1,8192", "DT_BF16", "AI_CORE"});
  const nlohmann::json found = advice_on(kernels);
  EXPECT_TRUE(has(found["advice"], R"([{"kind": "shape", "kernel": {"input_shapes": "4096,4096;4097,4096"},
      "title": "The product MatMulV3 of 4096,4096;4097,4096 runs at 50.0 TFLOPS, 18% of the peak"}])"));
  EXPECT_NEAR(saving_us(found, "product"), 2749.45 * 3 / 4, 1);
  EXPECT_THAT(found["advice"][0]["remedy"].get<std::string>(), HasSubstr("Pad the size 4097 to 4224"));
}

TEST_F(ProfileKernelAdviceTest, GivesTheMfuWithItsPeakAndThePipeOfOneKernel) {
  KernelCsv kernels;
  kernels.add(good_product());
  const nlohmann::json found = advice_on(kernels);
  EXPECT_NEAR(found["peak"]["tflops"], 270.336, 0.001);
  EXPECT_NEAR(found["mfu"], 200 / 270.336, 0.001);
  EXPECT_TRUE(
      has(found["kernels"], R"j([{"pipe": "mac", "limit": "Cube, multiplying matrices (90% busy)"}])j"));
  EXPECT_NEAR(advice("in --peak-tflops 400")["mfu"], 0.5, 0.001);
  ASSERT_EQ(run("advise in"), 0);
  EXPECT_THAT(last.out, HasSubstr("an MFU of 74.0%. The peak is taken as 270.3 TFLOPS"));
}

TEST_F(ProfileKernelAdviceTest, DropsCountersThatExceedTheKernelsTime) {
  KernelCsv kernels;
  kernels.add({"MatMulV2", 22.9, "", "", "", "AI_CORE", 1, "24,7041,1,0.9,0.1,0"});
  EXPECT_TRUE(has(advice_on(kernels), R"({"kernels": [{"limit": null}], "mfu": null})"));
}

TEST_F(ProfileKernelAdviceTest, FindsKernelsOnTheAiCpu) {
  KernelCsv kernels;
  kernels.add(good_product());
  for (int i = 0; i < 2; ++i) kernels.add({"Mul", 100, "8;8", "8", "DOUBLE", "AI_CPU"});
  const nlohmann::json found = advice_on(kernels);
  EXPECT_TRUE(has(found["advice"], R"([{"kind": "aicpu", "saving_ns": 200000, "count": 2}])"));
  EXPECT_THAT(found["advice"][0]["remedy"].get<std::string>(), HasSubstr("in place of DOUBLE"));
}

TEST_F(ProfileKernelAdviceTest, ReportsTheClockAndTheSettingsFromAStoreToo) {
  scratch.write(
      "in/a_ascend_pt/profiler_metadata.json",
      R"({"ENV_VARIABLES": {"ASCEND_LAUNCH_BLOCKING": "1", "ASCEND_GLOBAL_LOG_LEVEL": "0", "HOST_CACHE_CAPACITY": ""}})");
  scratch.write("in/a_ascend_pt/PROF_000001_1_A/device_0/info.json.0",
                R"({"DeviceInfo": [{"ai_core_num": 24, "aiv_num": 48, "aic_frequency": "1800"}]})");
  write_output("a", "trace_view.json",
               R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":"AI Core Freq"}},
      {"ph":"C","name":"AI Core Freq","pid":1,"tid":0,"ts":"5","args":{"MHz":1200}},
      {"ph":"X","name":"a","pid":2,"tid":1,"ts":"0","dur":1}])");
  KernelCsv kernels;
  kernels.add({"Gather", 900});
  const nlohmann::json found = advice_on(kernels);
  EXPECT_TRUE(has(found["advice"], R"([{"kind": "frequency", "saving_ns": 300000},
      {"rule": "blocking_launch", "saving_ns": null}, {"rule": "log_level", "saving_ns": null}])"));
  EXPECT_EQ(imported()["advice"], found["advice"]);
  EXPECT_EQ(advice("store")["advice"], found["advice"]);
}

TEST_F(ProfileKernelAdviceTest, NamesTheOptionsThatWouldShowMore) {
  KernelCsv kernels;
  kernels.add_types("MatMulV2");
  const std::string note = advice_on(kernels)["warnings"][0]["message"];
  for (const char* const option :
       {"profiler_level=Level1", "aic_metrics=PipeUtilization", "ProfilerActivity.CPU", "with_stack=True"})
    EXPECT_THAT(note, HasSubstr(option));
}

}  // namespace
}  // namespace ascendtool::test
