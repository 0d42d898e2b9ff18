// Suggests mappings between made-up models whose true pairs are known, and reads them back as a user's.

#include "accuracy/mapping/modules/suggest/suggest.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "accuracy/mapping/model_dump.h"

namespace ascendtool::mapping {
namespace {

using test::DumpedModule;
using test::Layer;
using test::RunSettings;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Model = std::vector<Layer>;

constexpr RunSettings kRounded{.rounding = 0.004};
constexpr RunSettings kFaulty{.input_seed = 1, .rounding = 0.004};
constexpr RunSettings kOtherWeights{.weight_seed = 1};

// A layer's name is the last field of its role.
std::string name_of(const std::string& role) { return std::string(dump::last_field(role)); }

Layer linear(const std::string& role, std::int64_t width = 0) {
  return {.role = role, .name = name_of(role), .class_name = "Linear", .width = width, .has_weight = true};
}

Layer activation(const std::string& role) { return {role, name_of(role), "Activation"}; }

Layer dropout(const std::string& role) {
  return {.role = role, .name = name_of(role), .class_name = "Dropout", .passes_through = true};
}

Layer container(const std::string& role, const std::string& class_name, Model inside) {
  return {role, name_of(role), class_name, std::move(inside)};
}

Layer residual(const std::string& role, const std::string& class_name, Model inside) {
  Layer layer = container(role, class_name, std::move(inside));
  layer.adds_to_result = true;
  return layer;
}

Layer list(const std::string& name, Model inside) { return {"", name, "", std::move(inside)}; }

Layer branch(Layer layer, std::int64_t rows = 0) {
  layer.is_branch = true;
  layer.rows = rows;
  return layer;
}

Layer named(const std::string& name, Layer layer) {
  layer.name = name;
  return layer;
}

/// It has the inputs and outputs of `layer`, so either of the two is a right partner.
Layer wrapped(Layer layer) {
  Layer wrapper{.role = layer.role, .name = layer.name, .class_name = "Wrapped" + layer.class_name};
  wrapper.is_branch = std::exchange(layer.is_branch, false);
  wrapper.inside = {named("inner", std::move(layer))};
  return wrapper;
}

Model numbered(Model layers, int first = 0) {
  for (Layer& layer : layers) layer.name = std::to_string(first++);
  return layers;
}

class SuggestMapping : public testing::Test {
 protected:
  /// Returns what is wrong with the pairs that the written file gives.
  std::vector<std::string> mistakes(const Model& target, const Model& golden, const RunSettings& target_run,
                                    const RunSettings& golden_run = {}) {
    const std::vector<DumpedModule> targets = write_model_dump(scratch, "target", target, target_run);
    std::map<std::string, std::string> golden_roles;  // by path
    for (const DumpedModule& module : write_model_dump(scratch, "golden", golden, golden_run))
      golden_roles[module.path] = module.role;
    const ModuleTree tree = read_tree("target");
    yaml = mapping_yaml(suggest_mapping(tree, read_tree("golden")).mapping);
    mapping = read_layer_mapping(scratch.write("mapping.yaml", yaml)).mapping;
    return compare_roles(targets, golden_roles, Scopes(tree));
  }

  test::Scratch scratch;
  std::string yaml;
  LayerMapping mapping;

 private:
  ModuleTree read_tree(const std::string& folder) const {
    std::vector<std::string> warnings;
    return build_tree(dump::read_framework_dump(scratch.path(folder + "/dump.json"), ""), warnings);
  }

  std::vector<std::string> compare_roles(const std::vector<DumpedModule>& targets,
                                         const std::map<std::string, std::string>& golden_roles,
                                         const Scopes& scopes) const {
    std::vector<std::string> found;
    std::set<std::string> unpaired;
    for (const DumpedModule& module : targets) unpaired.insert(module.role);
    for (const DumpedModule& module : targets) {
      const auto partner = golden_roles.find(mapping.translate(module.path, scopes));
      if (partner == golden_roles.end()) continue;
      if (partner->second != module.role) found.push_back(module.path + " is not " + partner->first);
      unpaired.erase(module.role);
    }
    for (const auto& [path, role] : golden_roles) {
      if (unpaired.contains(role)) found.push_back("nothing is paired with " + path);
    }
    return found;
  }
};

// NOLINTBEGIN(misc-no-recursion): these models are a few levels deep

/// Draws models in which, as in real ones, all instances of a class are built alike.
class RandomModels {
 public:
  explicit RandomModels(unsigned seed) : random_(seed) {}

  Model draw() {
    Model model{linear("embed", 24)};
    for (unsigned stack = 0, stacks = 1 + below(2); stack < stacks; ++stack) {
      const Layer pattern = draw_container(2);
      Model layers;
      for (unsigned i = 0, count = 2 + below(3); i < count; ++i)
        layers.push_back(instance_of(pattern, fmt::format("{}.{}.", stack, i)));
      model.push_back(list(fmt::format("stack{}", stack), numbered(std::move(layers))));
    }
    model.push_back(linear("head", 5));
    return model;
  }

  /// The same model as another author would write it, whose names mean other things than the first one's.
  Model rewrite(Model layers, const std::string& owner, bool reorders) {
    std::mt19937 class_random(class_seeds_.try_emplace(owner, random_()).first->second);
    for (std::size_t i = 1; i < layers.size(); ++i) {
      std::swap(layers[i].name, layers[class_random() % (i + 1)].name);
      if (reorders && layers[i].is_branch && layers[i - 1].is_branch) std::swap(layers[i], layers[i - 1]);
    }
    for (Layer& layer : layers) {
      if (layer.role.empty()) {
        for (Layer& member : layer.inside) rewrite_inside(member, reorders);
        layer.inside = numbered(std::move(layer.inside), static_cast<int>(class_random() % 3));
        continue;
      }
      rewrite_inside(layer, reorders);
      if (class_random() % 4 == 0) layer = wrapped(std::move(layer));
    }
    return layers;
  }

 private:
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

  void rewrite_inside(Layer& layer, bool reorders) {
    layer.inside = rewrite(std::move(layer.inside), layer.class_name, reorders);
    layer.class_name = fmt::format("Other{}", std::hash<std::string>()(layer.class_name) % 1000);
  }

  std::string new_role() { return fmt::format("m{}", roles_++); }

  Layer draw_container(int levels) {
    Model inside;
    for (unsigned part = 0, parts = 2 + below(2); part < parts; ++part) {
      const unsigned kind = below(levels > 0 ? 5 : 3);
      if (kind == 0) inside.insert(inside.end(), {linear(new_role(), 48), activation(new_role())});
      for (int i = 0; kind == 1 && i < 3; ++i) inside.push_back(branch(linear(new_role())));
      inside.push_back(kind < 3 ? linear(new_role(), 24) : draw_container(levels - 1));
      if (kind == 2) inside.push_back(dropout(new_role()));
    }
    const std::string role = new_role();
    return (below(2) == 0 ? container : residual)(role, "Class_" + role, std::move(inside));
  }

  static Layer instance_of(Layer pattern, const std::string& prefix) {
    pattern.role = prefix + pattern.role;
    for (Layer& layer : pattern.inside) layer = instance_of(std::move(layer), prefix);
    return pattern;
  }

  std::mt19937 random_;
  int roles_ = 0;
  std::map<std::string, std::mt19937::result_type> class_seeds_;  // by class
};

// NOLINTEND(misc-no-recursion)

class SuggestMappingProperty : public SuggestMapping {
 protected:
  void expect_true_pairs(const RunSettings& run, bool reorders) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      RandomModels models(seed);
      const Model first = models.draw();
      const Model second = models.rewrite(first, "", reorders);
      EXPECT_THAT(mistakes(first, second, run), IsEmpty()) << "seed " << seed << "\n" << yaml;
      EXPECT_THAT(mistakes(second, first, run), IsEmpty()) << "seed " << seed << ", exchanged\n" << yaml;
    }
  }
};

TEST_F(SuggestMappingProperty, UndoesRenamingRewrappingAndReordering) { expect_true_pairs(kRounded, true); }

TEST_F(SuggestMappingProperty, NeedsOnlyTheWeightsAfterAFault) { expect_true_pairs(kFaulty, true); }

TEST_F(SuggestMappingProperty, NeedsOnlyOrderAndShapesWithOtherWeights) {
  expect_true_pairs(kOtherWeights, false);
}

TEST_F(SuggestMapping, WritesOneRuleForAllInstancesOfAClass) {
  Model target;
  Model golden;
  for (const std::string layer : {"0", "1", "2"}) {
    target.push_back(container(layer, "Mlp", {linear(layer + ".up", 32), linear(layer + ".down", 16)}));
    golden.push_back(container(layer, "Sequential", numbered(target.back().inside)));
  }
  EXPECT_THAT(mistakes({list("layers", target)}, {list("blocks", golden)}, kRounded), IsEmpty());
  EXPECT_THAT(yaml, testing::EndsWith("\nTopLayer:\n  layers: blocks\n\nMlp:\n  up: \"0\"\n  down: \"1\"\n"));
}

TEST_F(SuggestMapping, JoinsSplitLayersAgainstAFusedOneEvenUnderOneName) {
  const Layer split = container(
      "attention", "Attention",
      {branch(linear("q")), branch(linear("k")), branch(linear("v")), named("project", linear("out"))});
  const Layer fused = container("attention", "Fused", {branch(named("q", linear("qkv", 48))), linear("out")});
  for (const RunSettings& run : {kRounded, kFaulty, kOtherWeights}) {
    mistakes({split}, {fused}, run);
    EXPECT_THAT(yaml, testing::EndsWith("\nAttention:\n  q+k+v: q\n  project: out\n"));
    mistakes({fused}, {split}, run);
    EXPECT_THAT(yaml, HasSubstr("\nFused:\n  q: q+k+v\n  out: project"));
  }
}

TEST_F(SuggestMapping, PairsALayerOfTheWrongShapeWhereAllNamesAgree) {
  const Model target{linear("first"), branch(linear("faulty", 40)), linear("last", 8)};
  const Model golden{linear("first"), branch(linear("faulty", 10)), linear("last", 8)};
  EXPECT_THAT(mistakes(target, golden, kRounded), IsEmpty()) << yaml;
}

TEST_F(SuggestMapping, DoubtsTheOrderOfBranchesButNotThatOfAChain) {
  const Model chain{linear("first"), linear("second"), linear("third"), linear("fourth")};
  const Model fork{branch(linear("left")), branch(linear("right")), linear("join", 8)};
  EXPECT_THAT(mistakes(chain, numbered(chain), kOtherWeights), IsEmpty());
  EXPECT_THAT(yaml, Not(HasSubstr("doubtful")));
  EXPECT_THAT(mistakes(fork, numbered(fork), kOtherWeights), IsEmpty());
  EXPECT_THAT(yaml, HasSubstr("left: \"0\"  # doubtful: by order alone"));
}

TEST_F(SuggestMapping, LeavesContainersUnpairedThatGroupTheSameLayersDifferently) {
  const Model projections{branch(linear("q")), branch(linear("k")), branch(linear("v"))};
  Model attention = projections;
  attention.push_back(linear("out"));
  const Layer tail = residual("tail", "Tail", {linear("out"), dropout("drop"), activation("norm")});
  const Model target{container("sublayer", "Sublayer", {residual("self", "Self", projections), tail}),
                     linear("head", 4)};
  const Model golden{container("attention", "Attention", attention), named("d", dropout("drop")),
                     named("n", activation("norm")), linear("head", 4)};
  EXPECT_THAT(mistakes(target, golden, kRounded), IsEmpty()) << yaml;
  EXPECT_THAT(mistakes(golden, target, kFaulty), IsEmpty()) << yaml;
}

TEST_F(SuggestMapping, TellsAResidualBlockFromItsBody) {
  Model target;
  Model golden;
  for (const std::string block : {"0", "1", "2"}) {
    const Model body{linear(block + ".up", 32), activation(block + ".act"), linear(block + ".down", 16)};
    target.push_back(residual(block, "Block", {container(block + ".body", "Sequential", numbered(body))}));
    golden.push_back(residual(block, "Unit", body));
  }
  EXPECT_THAT(mistakes(target, golden, kOtherWeights), IsEmpty()) << yaml;
}

/// `rows` has the number of rows that each expert gets; one without any is not called.
Model mixture(const std::string& list_name, const std::vector<std::int64_t>& rows) {
  Model experts;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string role = std::to_string(i);
    const Layer expert = container(role, "Expert", {linear(role + ".up", 32), linear(role + ".down", 16)});
    if (rows[i] > 0) experts.push_back(branch(expert, rows[i]));
  }
  return {linear("embed"), residual("moe", "Moe", {branch(linear("router", 6)), list(list_name, experts)})};
}

TEST_F(SuggestMapping, PairsExpertsThatGetOtherRowsOrNone) {
  const Model target = mixture("experts", {3, 0, 5, 1, 2, 1});
  const Model golden = mixture("local", {5, 3, 0, 0, 1, 3});
  EXPECT_THAT(mistakes(target, golden, kFaulty), IsEmpty()) << yaml;
  EXPECT_THAT(mistakes(target, golden, kOtherWeights), IsEmpty()) << yaml;
  EXPECT_EQ(mapping.rules().size(), 1U) << yaml;
}

/// Six forks of two equal branches without weights, the last of which calls them in the other order.
Model forks(const std::string& left, const std::string& right, bool turns_last) {
  Model layers;
  for (const std::string role : {"0", "1", "2", "3", "4", "5"}) {
    layers.push_back(residual(role, "Fork",
                              {branch(named(left, activation(role + ".left"))),
                               branch(named(right, activation(role + ".right")))}));
  }
  if (turns_last) std::ranges::reverse(layers.back().inside);
  return {list("layers", layers)};
}

TEST_F(SuggestMapping, AnInstanceWhoseValuesSayNothingFollowsTheOthers) {
  Model golden = forks("c", "d", true);
  for (Layer& leaf : golden.front().inside.back().inside) leaf.drift = 0.5;
  golden.front().inside.back().drift = 0.5;
  EXPECT_THAT(mistakes(forks("a", "b", false), golden, kRounded), IsEmpty()) << yaml;
}

TEST_F(SuggestMapping, AnInstanceWhoseValuesObjectGetsRulesOfItsOwn) {
  Model golden = forks("c", "d", false);
  Model& last = golden.front().inside.back().inside;
  std::swap(last.front().name, last.back().name);
  EXPECT_THAT(mistakes(forks("a", "b", false), golden, {}), IsEmpty()) << yaml;
  EXPECT_EQ(mapping.rules().size(), 4U) << yaml;
}

/// The layers `first` to `last` of one model, numbered from 0.
Model stage(const std::string& list_name, int first, int last) {
  Model layers;
  for (int i = first; i <= last; ++i) {
    const std::string role = std::to_string(i);
    layers.push_back(residual(role, "Layer", {linear(role + ".up", 32), linear(role + ".down", 16)}));
  }
  return {list(list_name, numbered(std::move(layers)))};
}

TEST_F(SuggestMapping, FindsTheLayersThatAShorterModelHas) {
  EXPECT_THAT(mistakes(stage("layers", 0, 9), stage("h", 6, 8), kFaulty), IsEmpty()) << yaml;
  EXPECT_THAT(mistakes(stage("h", 6, 8), stage("layers", 0, 9), kFaulty), IsEmpty()) << yaml;
  EXPECT_THAT(mistakes(stage("layers", 0, 9), stage("h", 0, 2), kOtherWeights), IsEmpty()) << yaml;
}

TEST_F(SuggestMapping, IsNotMisledBySizesThatRecurInAnotherBatch) {
  const Model model{linear("a", 8),  activation("b"), linear("c", 16), activation("d"),
                    linear("e", 32), activation("f"), linear("g", 64), activation("h")};
  EXPECT_THAT(mistakes(model, numbered(model), {.input_seed = 1, .rows = 24}), IsEmpty()) << yaml;
}

TEST_F(SuggestMapping, FindsAModelUnderManyWrappers) {
  const Layer core = residual("core", "Core", {linear("up", 32), activation("act"), linear("down", 16)});
  Layer nested = core;
  for (int level = 0; level < 40; ++level) nested = wrapped(std::move(nested));
  EXPECT_THAT(mistakes({nested}, {core}, kRounded), IsEmpty()) << yaml;
  EXPECT_THAT(mistakes({core}, {nested}, kRounded), IsEmpty()) << yaml;
}

TEST_F(SuggestMapping, WritesTwoRulesForAClassThatNestsDeeply) {
  const auto nest = [](const std::string& leaf, const std::string& next) {
    Model inside;
    for (int level = 0; level < 100; ++level) {
      inside.insert(inside.begin(), named(leaf, linear(fmt::format("leaf{}", level))));
      inside = {named(next, residual(fmt::format("level{}", level), "Nest", std::move(inside)))};
    }
    return Model{named("top", inside.front())};
  };
  EXPECT_THAT(mistakes(nest("f", "next"), nest("g", "deeper"), kRounded), IsEmpty());
  EXPECT_EQ(mapping.rules().size(), 2U) << yaml;
}

}  // namespace
}  // namespace ascendtool::mapping
