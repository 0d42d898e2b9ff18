#include "accuracy/mapping/operators/network.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "accuracy/mapping/operators/quantisation.h"
#include "accuracy/mapping/operators/renaming.h"
#include "support/network_json.h"
#include "support/scratch.h"

namespace ascendtool::mapping {
namespace {

using Names = std::vector<std::string>;
using test::JsonOperator;
using testing::ElementsAre;
using testing::IsEmpty;

Network network_of(const std::vector<JsonOperator>& operators, bool keep_slices = false) {
  Workers workers(1);
  return read_network(test::Scratch().write("model.json", test::network_json(operators)), keep_slices,
                      workers);
}

template <class Field>
std::vector<Field> of_each(const Network& network, Field Operator::* field) {
  std::vector<Field> values;
  for (const Operator& op : network.operators()) values.push_back(op.*field);
  return values;
}

/// "name:index" for that output of each operator, or "none". Only "real_cast" has a golden file of its own.
Names goldens(const Network& network, std::int64_t output = 0) {
  Names names;
  for (std::size_t op = 0; op < network.operators().size(); ++op) {
    const auto found =
        find_golden(network, op, output, [](std::string_view name) { return name == "real_cast"; });
    names.push_back(found ? fmt::format("{}:{}", found->golden.name, found->golden.output) : "none");
  }
  return names;
}

TEST(Network, KeepsTheFirstOfOneNameAndOrdersBySequence) {
  const Network network = network_of({{.name = "a", .type = "First", .sequence = 5},
                                      {.name = "a", .type = "Second"},
                                      {.name = "b", .inputs = {"", "a:-1", "a:1", "lost:0"}, .sequence = 0},
                                      {.name = "c", .sequence = 5}});
  EXPECT_THAT(of_each(network, &Operator::type), ElementsAre("First", "Relu", "Relu"));
  EXPECT_THAT(network.execution_order(), ElementsAre(1, 0, 2));
  EXPECT_THAT(network.operators()[1].inputs,
              ElementsAre(testing::FieldsAre("a", 1, 0), testing::FieldsAre("lost", 0, std::nullopt)));
}

TEST(Network, GroupsByL1ThenOriginsThenName) {
  const Network network = network_of({{.name = "a", .origins = Names{"p", "q"}},
                                      {.name = "b", .origins = Names{"q", "p"}},
                                      {.name = "c", .origins = Names{"p", "q"}},
                                      {.name = "d", .origins = Names{"p", "q"}, .l1_group = "1"},
                                      {.name = "e", .l1_group = "1"},
                                      {.name = "f", .origins = Names{}},
                                      {.name = "g", .origins = Names{""}}});
  EXPECT_THAT(of_each(network, &Operator::group), ElementsAre(0, 1, 0, 2, 2, 3, 4));
  EXPECT_THAT(of_each(network, &Operator::inserted),
              ElementsAre(false, false, false, false, false, true, true));
}

TEST(Network, GivesDefaultOriginNames) {
  const Network network = network_of({{"own"},
                                      {.name = "alone", .origins = Names{"p"}},
                                      {.name = "fused", .origins = Names{"q", "r"}},
                                      {.name = "part1", .origins = Names{"s"}},
                                      {.name = "part2", .origins = Names{"s"}, .outputs = {{}, {"named", 3}}},
                                      {.name = "l1", .origins = Names{"t"}, .l1_group = "1"}});
  EXPECT_THAT(goldens(network, 1), ElementsAre("own:1", "p:1", "none", "none", "named:3", "none"));
}

TEST(Network, LooksThroughTransfersWithoutAGoldenOfTheirOwn) {
  const Network network = network_of({{"a"},
                                      {"inserted", "TransData", {"a:1"}, Names{}},
                                      {"unlisted", "Cast", {"inserted:0"}},
                                      {"real_cast", "Cast", {"a:0"}},
                                      {"listed", "Cast", {"a:0"}, Names{"model_cast"}},
                                      {"dangling", "Cast", {"lost:0"}, Names{}},
                                      {"loop", "Cast", {"loop:0"}, Names{}}});
  EXPECT_THAT(goldens(network),
              ElementsAre("a:0", "a:1", "a:1", "real_cast:0", "model_cast:0", "none", "none"));
}

TEST(Network, TakesAMissingNameFromTheNearestTransfer) {
  const Network network = network_of({{.name = "fused", .origins = Names{"p", "q"}},
                                      {"foreign", "Cast", {"fused:0"}, Names{}, {{"other"}}},
                                      {"near", "TransData", {"foreign:0"}, Names{}, {{"q"}}},
                                      {"far", "Cast", {"near:0"}, Names{}, {{"p"}}}});
  EXPECT_THAT(goldens(network), ElementsAre("none", "none", "q:0", "q:0"));
}

TEST(Network, MergesManualShardsUnlessAsked) {
  const std::vector<JsonOperator> operators{{"a_lxslice0"}, {"a_lxslice1"}, {"b", "Relu", {"a_lxslice1:0"}}};
  EXPECT_THAT(of_each(network_of(operators), &Operator::name), ElementsAre("a", "b"));
  EXPECT_EQ(network_of(operators).operators()[1].inputs.at(0).producer, 0);
  EXPECT_EQ(network_of(operators, true).operators()[2].inputs.at(0).producer, 1);
}

TEST(Quantisation, FiltersWhatLiesBetweenQuantiserAndDequantiser) {
  const auto op = [](const char* name, const char* input, const char* dtype) {
    return JsonOperator{.name = name, .inputs = {input}, .outputs = {{.dtype = dtype}}};
  };
  const Network network =
      network_of({op("a.quant", "x:0", "DT_INT8"), op("conv", "a.quant:0", "DT_FLOAT16"),
                  op("a.dequant", "conv:0", "DT_INT8"), op("b/AntiQuant", "a.dequant:0", "DT_FLOAT16"),
                  op("relu", "b/AntiQuant:0", "DT_INT8"), op("c_quant_layer", "relu:0", "DT_FLOAT16"),
                  op("last", "c_quant_layer:0", "DT_FLOAT16")});
  EXPECT_THAT(of_each(network, &Operator::filtered),
              ElementsAre(false, true, true, false, false, false, false));
}

TEST(Quantisation, ADequantiserIsKnownByTypeOrEnding) {
  for (const char* name : {"a_dequant_layer", "a/AscendDequant", "a_dequant"})
    EXPECT_TRUE(has_quantised_inputs({name})) << name;
  EXPECT_TRUE(has_quantised_inputs({"a", "AscendDequant"}));
  EXPECT_FALSE(has_quantised_inputs({"a_dequant_relu"}));
}

TEST(Renaming, PointsAtTheFloatModel) {
  const Names layer{"conv", "bn"};
  const auto amct = std::make_shared<Network>(network_of(
      {{.name = "q", .origins = layer}, {.name = "dq", .origins = layer, .outputs = {{"bn", 2}}}}));
  Network network = network_of({{.name = "q", .l1_group = "1"}, {.name = "other", .l1_group = "1"}, {"dq"}});
  use_float_model_goldens(network, amct);
  EXPECT_THAT(of_each(network, &Operator::origins), ElementsAre(layer, Names{"other"}, layer));
  EXPECT_THAT(of_each(network, &Operator::group), ElementsAre(0, 1, 0));
  EXPECT_THAT(goldens(network), ElementsAre("none", "other:0", "bn:2"));
}

TEST(Renaming, PointsAtTheLastUnfusedOperator) {
  const auto unfused = std::make_shared<Network>(network_of(
      {{.name = "late", .origins = Names{"p", "q"}, .outputs = {{"p", 0}, {"q", 0}}, .sequence = 9},
       {.name = "early", .origins = Names{"q"}}}));
  Network network =
      network_of({{.name = "fused", .origins = Names{"p", "q"}, .outputs = {{"q"}}}, {"unknown"}});
  use_unfused_goldens(network, unfused);
  EXPECT_THAT(of_each(network, &Operator::origins), ElementsAre(Names{"late"}, IsEmpty()));
  EXPECT_THAT(goldens(network), ElementsAre("late:1", "unknown:0"));
}

}  // namespace
}  // namespace ascendtool::mapping
