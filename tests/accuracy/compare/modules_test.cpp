// The parts of comparing framework dumps that the binary does not show, or only for huge inputs.

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "accuracy/compare/modules/comparison.h"
#include "accuracy/diagnosis/error_details.h"
#include "accuracy/diagnosis/locator.h"
#include "accuracy/dump/plain_files.h"
#include "accuracy/mapping/modules/parallel_merge.h"
#include "accuracy/mapping/modules/tree/communication.h"
#include "accuracy/metrics/closeness.h"
#include "accuracy/report/modules/pages.h"
#include "accuracy/report/modules/payload.h"
#include "support/framework_dumps.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

using dump::Pass;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

auto parts_of(std::string_view name) {
  const dump::NodeName parts = dump::parse_node_name(name);
  return std::tuple(parts.is_api, parts.pass, parts.path, parts.class_name, parts.call);
}

TEST(NodeName, IsParsedFromTheRight) {
  using testing::FieldsAre;
  EXPECT_THAT(parts_of("Module.0.layers.3.MLP.forward.12"),
              FieldsAre(false, Pass::kForward, "0.layers.3", "MLP", "12"));
  EXPECT_THAT(parts_of("Cell.forward.Net.backward.0"),
              FieldsAre(false, Pass::kBackward, "forward", "Net", "0"));
  EXPECT_THAT(parts_of("Module.fc.Linear.parameters_grad.2"),
              FieldsAre(false, Pass::kGradients, "fc", "Linear", "2"));
  EXPECT_THAT(parts_of("Module.fc.Linear.parameters_grad"),
              FieldsAre(false, Pass::kGradients, "fc", "Linear", ""));
  EXPECT_THAT(parts_of("Primitive.norm.RmsNorm.4.forward"),
              FieldsAre(true, Pass::kForward, "", "RmsNorm", "4"));
  EXPECT_THAT(parts_of("MintFunctional.linear.3.backward"),
              FieldsAre(true, Pass::kBackward, "", "linear", "3"));
  EXPECT_THAT(parts_of("optimizer"), FieldsAre(false, Pass::kNone, "optimizer", "optimizer", ""));
  EXPECT_EQ(dump::twin_name("Module.forward.Net.forward.0"), "Module.forward.Net.backward.0");
  EXPECT_EQ(dump::twin_name("Tensor.backward.0.backward"), "Tensor.backward.0.forward");
}

metrics::Closeness closeness(const Tensor& target, const Tensor& golden, double saturation = kInf,
                             unsigned jobs = 1) {
  const Scratch scratch;
  Workers workers(jobs);
  return metrics::measure_closeness(dump::read_plain_tensor(scratch.write("t.npy", npy_bytes(target))).view,
                                    dump::read_plain_tensor(scratch.write("g.npy", npy_bytes(golden))).view,
                                    saturation, workers);
}

metrics::Closeness plain_closeness(const std::vector<double>& target, const std::vector<double>& golden) {
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const auto count = static_cast<double>(target.size());
  metrics::Closeness plain{.cosine =
                               dot(target, golden) / std::sqrt(dot(target, target) * dot(golden, golden))};
  for (std::size_t i = 0; i < target.size(); ++i) {
    const double difference = std::fabs(target[i] - golden[i]);
    const double relative = difference / std::fabs(golden[i]);
    plain.distance = std::hypot(plain.distance, difference);
    plain.max_absolute_error = std::max(plain.max_absolute_error, difference);
    plain.max_relative_error = std::max(plain.max_relative_error, relative);
    plain.within_one_thousandth += relative < 0.001 ? 1 / count : 0;
    plain.within_five_thousandths += relative < 0.005 ? 1 / count : 0;
  }
  plain.error = plain.distance / std::sqrt(dot(golden, golden));
  return plain;
}

std::vector<double> figures_of(const metrics::Closeness& c) {
  return {c.cosine,
          c.distance,
          c.max_absolute_error,
          c.max_relative_error,
          c.within_one_thousandth,
          c.within_five_thousandths,
          c.error};
}

TEST(Closeness, AgreesWithAPlainComputation) {
  for (const unsigned count : {2U, 63U, 2049U, 300'001U}) {
    std::mt19937 random(count);
    std::normal_distribution<double> normal;
    Tensor target{.type = ElementType::kFloat64};
    Tensor golden;
    for (unsigned i = 0; i < count; ++i) {
      golden.values.push_back(static_cast<float>(normal(random)));
      target.values.push_back(golden.values.back() * (1 + 0.003 * normal(random)));
    }
    const std::vector<double> measured = figures_of(closeness(target, golden));
    EXPECT_THAT(measured, testing::Pointwise(testing::DoubleNear(1e-9),
                                             figures_of(plain_closeness(target.values, golden.values))));
    EXPECT_EQ(figures_of(closeness(target, golden, kInf, 3)), measured);
  }
}

TEST(Closeness, AZeroGoldenIsNudgedByTheEpsilonOfThePrecision) {
  EXPECT_EQ(closeness({{1, 1}}, {{0, 1}}).max_relative_error, 0x1p23);
  EXPECT_EQ(closeness({{1, 1}, {}, ElementType::kInt32}, {{0, 1}}).max_relative_error, 0x1p52);
  EXPECT_THAT(figures_of(closeness({{0, 0}}, {{0, 0}})), ElementsAre(1, 0, 0, 0, 1, 1, 0));
  EXPECT_TRUE(std::isnan(closeness({{0, 0}}, {{1, 1}}).cosine));
  EXPECT_EQ(closeness({{0, 0}}, {{1, 1}}).error, kInf);
  EXPECT_EQ(closeness({{0, 0}}, {{0, 1e-17}}).error, 0);
  EXPECT_GT(closeness({{0, 5}}, {{0, 1e-17}}).error, 1e17);
}

TEST(Closeness, SharedNanAndInfCountAsZero) {
  EXPECT_EQ(closeness({{kNan, -kInf, 3}}, {{kNan, -kInf, 2}}).error, 0.5);
  EXPECT_TRUE(closeness({{kNan, 1}}, {{kInf, 1}}).non_finite_differ);
  const metrics::Closeness other_sign = closeness({{kInf, 1}}, {{-kInf, 1}});
  EXPECT_FALSE(other_sign.non_finite_differ);
  EXPECT_EQ(other_sign.error, kInf);
}

TEST(Closeness, OnlyTheErrorForgivesASaturatedMask) {
  const metrics::Closeness mask = closeness({{-65504, 0}}, {{-0x1p100, 0}}, 65504);
  EXPECT_EQ(mask.error, 0);
  EXPECT_EQ(mask.max_absolute_error, 0x1p100);
}

TEST(Closeness, AnyLowValueEqualsAMaskButAnOverflowIsNone) {
  for (const double mask : {-10000.0, -65504.0, -kInf}) {
    EXPECT_EQ(closeness({{mask, 1}}, {{-0x1p127, 1}}).error, 0) << mask;
    EXPECT_EQ(closeness({{mask, 1}}, {{-kInf, 1}}).error, 0) << mask;
  }
  EXPECT_EQ(closeness({{-2, 1}}, {{-0x1p127, 1}}).error, 1);
  EXPECT_EQ(closeness({{-2, 1}}, {{-kInf, 1}}).error, kInf);
  EXPECT_EQ(closeness({{-kInf, 1}}, {{-70000, 1}}).error, kInf);
}

TEST(Replicas, FollowTheOrderOfTheRanks) {
  using Replicas = std::vector<mapping::Replica>;
  EXPECT_EQ(mapping::replicas_of({8, 2, 2}), (Replicas{{{0, 1}, {4, 5}}, {{2, 3}, {6, 7}}}));
  EXPECT_EQ(mapping::replicas_of({8, 2, 2, 1, "pp-dp-tp"}), (Replicas{{{0, 4}, {1, 5}}, {{2, 6}, {3, 7}}}));
}

std::vector<mapping::Communication> communications(const Calls& calls, std::int64_t rank) {
  const Scratch scratch;
  write_framework_dump(scratch, "dump", calls);
  std::vector<std::string> warnings;
  return mapping::find_communications(
      mapping::build_tree(dump::read_framework_dump(scratch.path("dump/dump.json"), ""), warnings), rank);
}

TEST(Communication, CounterpartsShareTheirKey) {
  const std::string grouped =
      forward_entry(scaled(1) + R"(, {"type": "torch.ProcessGroup", "group_ranks": [0, 2]})", "");
  const std::string to_two = forward_entry(scaled(1) + "," + scalar_item("int", "2"), "");
  const auto first = communications({{"Distributed.send.0.forward", "", to_two},
                                     {"Distributed.isend.0.forward", "", to_two},
                                     {"Distributed.all_reduce.0.forward", "", forward_entry(scaled(1), "")},
                                     {"Distributed.all_reduce.1.forward", "", grouped}},
                                    0);
  const auto second = communications(
      {{"Distributed.recv.0.forward", "", R"({"input_kwargs": {"src": {"type": "int", "value": 0}}})"},
       {"Distributed.batch_isend_irecv.0.forward", "",
        forward_entry(
            R"([{"class_type": "torch.distributed.P2POp", "op": "irecv", "peer": 0, "tensor": null}])", "")},
       {"Distributed.all_reduce.0.forward", "", grouped}},
      2);
  ASSERT_EQ(first.size(), 4U);
  ASSERT_EQ(second.size(), 3U);
  EXPECT_THAT((std::vector{first[0].key, first[1].key, first[3].key}),
              ElementsAre(second[0].key, second[1].key, second[2].key));
  EXPECT_NE(first[0].key, first[1].key);
  EXPECT_EQ(first[2].other_ranks, std::nullopt);
  EXPECT_THAT(first[3].other_ranks, Optional(ElementsAre(2)));
}

TEST(ModuleComparison, HasStepsInOrderOfCompletionAndOpensTheirTensorsAgain) {
  const Scratch scratch;
  const std::string net = "Module.net.Net.forward.0";
  const auto entry = [](const std::string& file) {
    return forward_entry("", tensor_item({.more = R"("data_name": ")" + file + '"'}));
  };
  for (const std::string side : {"target", "golden"}) {
    write_framework_dump(scratch, side,
                         {{"Torch.add.0.forward", net, entry("add.npy")}, {net, "", entry("net.npy")}},
                         {.task = "tensor"});
    for (const std::string name : {"add", "net"})
      scratch.write(fmt::format("{}/dump_tensor_data/{}.npy", side, name),
                    npy_bytes({{1, side == "target" ? 5.0 : 2.0, 3}}));
  }
  Job job(1);
  std::size_t results = 0;
  const compare::modules::Request request{
      {.target_path = scratch.path("target"), .golden_path = scratch.path("golden")}};
  compare::modules::run_comparison(request, job, [&](const compare::modules::Result& result) {
    const compare::modules::ModuleComparison comparison(result);
    ASSERT_EQ(comparison.steps.size(), 2U);
    EXPECT_EQ(comparison.steps[0].name, "Torch.add.0.forward");
    EXPECT_EQ(comparison.steps[0].parent, 1U);
    const auto details =
        detail_worst_pairs(comparison, diagnosis::locate(comparison, {}, job.workers), job.workers);
    ASSERT_FALSE(details.empty());
    EXPECT_EQ(comparison.place_of(details[0].pair).name, "Torch.add.0.forward.output.0");
    EXPECT_THAT(details[0].errors.worst.at(0), testing::FieldsAre(1, 5, 2));
    ++results;
  });
  EXPECT_EQ(results, 1U);
}

/// Three ranks, of which the last diverges, under a limit that holds one of them.
TEST(Pages, TheIndexKeepsWhatDiverges) {
  const Scratch scratch;
  for (int rank = 0; rank < 3; ++rank) {
    for (const std::string side : {"target", "golden"}) {
      write_framework_dump(
          scratch, side + "/step4/rank" + std::to_string(rank),
          {{"Torch.add.0.forward", "", forward_entry("", scaled(side == "target" && rank == 2 ? 2 : 1))}});
    }
  }
  const compare::modules::Request request{
      {.target_path = scratch.path("target"), .golden_path = scratch.path("golden")}};
  Job job(2);
  std::size_t payload_bytes = 0;
  compare::modules::run_comparison(request, job, [&](const auto& result) {
    payload_bytes = report::modules::payload_of(result, job.workers).size();
  });
  constexpr std::size_t kListBytes = 3000;
  report::modules::Pages pages(scratch.path("out/index.html"), kListBytes + payload_bytes);
  const auto run = compare::modules::run_comparison(
      request, job, [&](const auto& result) { pages.add(result, job.workers); });
  std::vector<std::string> files;
  pages.publish(run, request, {}, files);
  ASSERT_THAT(scratch.list("out"),
              ElementsAre("index.html", "index.step4.rank0.html", "index.step4.rank1.html"));
  EXPECT_THAT(scratch.read("out/index.html"), HasSubstr(R"("payloads":{"2":)"));
  EXPECT_THAT(scratch.read("out/index.html"), HasSubstr(R"("file":"index.step4.rank1.html")"));
  EXPECT_THAT(scratch.read("out/index.step4.rank1.html"), HasSubstr(R"("payloads":{"1":)"));
  EXPECT_THAT(scratch.read("out/index.step4.rank1.html"), HasSubstr(R"("file":"index.html")"));
}

}  // namespace
}  // namespace ascendtool::test
