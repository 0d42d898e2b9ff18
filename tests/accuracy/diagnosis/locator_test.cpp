#include "accuracy/diagnosis/locator.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "accuracy/compare/operators/comparison.h"
#include "base/non_finite.h"
#include "tensor/dice.h"

namespace ascendtool::compare::operators {
namespace {

using diagnosis::Diagnosis;
using mapping::Direction;
using mapping::Port;
using mapping::Source;
using testing::ElementsAre;

constexpr double kFloor = 0x1p-7;

struct NoFiles : mapping::Pairing {
  std::size_t size() const override { return 0; }
  std::vector<std::string> main_files(std::size_t) const override { return {}; }
  void visit(std::size_t, const Visitor&) const override {}
  mapping::SideNames target_names() const override { return {}; }
  mapping::SideNames golden_names() const override { return {}; }
};

/// The rows of an operator dump, as the measurer would leave them.
struct Rows : Result {
  std::size_t add_operator(std::string type = "Relu", bool inserted = false) {
    subject.operators.push_back({.name = std::string(subject.operators.size() + 1, 'o'),
                                 .type = std::move(type),
                                 .inserted = inserted});
    return subject.operators.size() - 1;
  }
  Row& add_output(std::size_t op, double error) {
    return rows.emplace_back(
        Row{.port = Port{}, .owner = op, .measurement = metrics::Measurement{.error = error}});
  }
  void add_input(std::size_t op, std::size_t producer, double error) {
    Row& row = add_output(op, error);
    row.port->direction = Direction::kInput;
    row.source = Source{producer};
  }
  Diagnosis judged(std::optional<double> tolerance = {}) {
    account_for_rows(*this);
    Workers workers(1);
    const Columns columns;
    return locate(OperatorComparison(*this, NoFiles(), {columns, nullptr, workers}), tolerance, workers);
  }
};

Rows chain(const std::vector<double>& errors) {
  Rows network;
  network.subject.paired_by = PairedBy::kNetwork;
  for (const double error : errors) network.add_output(network.add_operator(), error);
  return network;
}

std::optional<std::size_t> first_operator(const Diagnosis& found) {
  if (!found.first_divergence) return std::nullopt;
  return found.first_divergence->id;
}

std::vector<std::size_t> suspects_of(const Diagnosis& found) {
  std::vector<std::size_t> ids(found.suspects.size());
  std::ranges::transform(found.suspects, ids.begin(), &diagnosis::Finding::id);
  return ids;
}

TEST(Locator, NeedsMoreThanTheFloorAndTwiceTheEarlierError) {
  EXPECT_EQ(chain({0, kFloor, 2 * kFloor, 0, 4 * kFloor}).judged(kFloor).verdict, Verdict::kNone);
  EXPECT_EQ(first_operator(chain({0, kFloor, 2.01 * kFloor, 1}).judged(kFloor)), 2);
  EXPECT_EQ(first_operator(chain({0, kInfinity}).judged(1e300)), 1);
}

TEST(Locator, TheFloorFollowsTheNoiseOfTheRunAndNotItsType) {
  Rows quiet = chain({0.002, 0.003, 0.003, 0.02});
  quiet.rows[0].target_type = ElementType::kBFloat16;
  EXPECT_EQ(first_operator(quiet.judged()), 3);
  EXPECT_EQ(quiet.judged(3).floor, 3);

  // A network would show its quantisers, while plain files may hide them.
  Rows files = chain({0.0003, 0.012, 0.022, 0.02, 0.027, 0.03});
  EXPECT_EQ(first_operator(files.judged()), 1);
  files.subject.paired_by = PairedBy::kFileKey;
  const Diagnosis noisy = files.judged();
  EXPECT_EQ(noisy.verdict, Verdict::kNone);
  EXPECT_TRUE(noisy.is_quantised);
  files.rows[1].measurement->error = 0.022;
  EXPECT_EQ(first_operator(files.judged()), 1);
}

TEST(Locator, PlainFilesThatAreFarNoisierThanFloat16MayBeQuantised) {
  const auto first_in = [](ElementType type, double noise) {
    Rows files = chain({noise, noise, noise, 0.013});
    files.subject.paired_by = PairedBy::kFileKey;
    files.rows[0].target_type = type;
    return first_operator(files.judged());
  };
  EXPECT_EQ(first_in(ElementType::kFloat16, 0.004), std::nullopt);
  EXPECT_EQ(first_in(ElementType::kFloat16, 0.001), 3);
  EXPECT_EQ(first_in(ElementType::kBFloat16, 0.004), 3);
  EXPECT_EQ(first_in(ElementType::kFloat32, 0.004), 3);
}

TEST(Locator, PlainFilesNeedLessExcessAfterFarBetterSteps) {
  const auto first_after = [](double recent, double error) {
    Rows files = chain({0.006, 0.01, recent, recent, recent, recent, error});
    files.subject.paired_by = PairedBy::kFileKey;
    return first_operator(files.judged(kFloor));
  };
  EXPECT_EQ(first_after(0.003, 0.018), 6);
  EXPECT_EQ(first_after(0.004, 0.018), std::nullopt);
  EXPECT_EQ(first_after(0.002, 0.014), std::nullopt);
}

TEST(Locator, NamesOfQuantisersRaiseTheFloor) {
  Rows network = chain({0, 0.03, 0.07, 0.08, 0.08, 0.39});
  EXPECT_EQ(first_operator(network.judged()), 1);
  network.subject.operators[0].name = "input_QuantizeLinear";
  EXPECT_EQ(first_operator(network.judged()), 5);
}

TEST(Locator, SeesAGainOrAPeakBeneathALargeError) {
  const auto first_with = [](const metrics::ErrorTraits& traits, double error = 0.045) {
    Rows network = chain({0.006, 0.011, 0.02, 0.03, 0.04, error});
    for (Row& row : network.rows) row.measurement->traits = {4096, 0.001, 0.2, 0.05};
    network.rows.back().measurement->traits = traits;
    return first_operator(network.judged());
  };
  EXPECT_EQ(first_with({4096, 0.002, 0.3, 0.08}), std::nullopt);
  EXPECT_EQ(first_with({4096, 0.025, 0.3, 0.08}), 5);
  EXPECT_EQ(first_with({4096, 0.002, 2, 0.5}), 5);
  EXPECT_EQ(first_with({4096, 0.002, 2, 0.04}), std::nullopt);  // It is the rounding of one huge value.
  EXPECT_EQ(first_with({4096, 0.035, 0.3, 0.08}, 0.07), std::nullopt);  // All of the noise is magnified.
  EXPECT_EQ(first_with({16, 0.025, 0.3, 0.08}), std::nullopt);
}

TEST(Locator, AStepMayMagnifyAsMuchAsItDoesInTheOtherLayers) {
  for (const double usual : {0.006, 0.012}) {
    Rows network;
    for (int layer = 0; layer < 5; ++layer) {
      for (int step = 0; step < 6; ++step) {
        network.add_output(network.add_operator(), step < 5 ? 0.005 : layer == 0 ? 0.014 : usual);
        network.subject.operators.back().name =
            fmt::format("layer{}.{}", layer, step < 5 ? "other" : "attention");
      }
    }
    EXPECT_EQ(first_operator(network.judged()), usual < 0.01 ? std::optional<std::size_t>(5) : std::nullopt);
  }
}

TEST(Locator, SuspectsAreTheThreeSteepestRisesWithTiesInOrder) {
  EXPECT_THAT(suspects_of(chain({0.125, 0.25, 0.25, 0.5, 4, 4.5}).judged(8)), ElementsAre(4, 5));
  EXPECT_THAT(suspects_of(chain({2, 4, 4, 32, 64}).judged(8)), ElementsAre(3, 0, 1));
  EXPECT_THAT(suspects_of(chain({2, 2.001}).judged(8)), ElementsAre(0));
}

TEST(Locator, AccumulationIsJudgedAtTheLastOutputInExecutionOrder) {
  Rows network = chain({0.01, 0.051});
  std::swap(network.rows[0], network.rows[1]);
  network.add_input(1, 0, 0);
  EXPECT_EQ(network.judged(1).verdict, Verdict::kAccumulates);
  EXPECT_EQ(chain({0.9, 0.05}).judged(1).verdict, Verdict::kNone);
}

TEST(Locator, AnInputCountsForAProducerThatHasNoRow) {
  for (const char* type : {"Data", "AippData", "RefData", "Input", "Const", "Reshape"}) {
    Rows network;
    network.add_operator(type);
    network.add_input(network.add_operator(), 0, 1);
    const bool is_input = type != std::string("Const") && type != std::string("Reshape");
    EXPECT_EQ(first_operator(network.judged()), 0) << type;
    EXPECT_EQ(network.judged().verdict, is_input ? Verdict::kInputsDiffer : Verdict::kDivergence) << type;
    network.add_output(0, 0);
    EXPECT_EQ(first_operator(network.judged()), 1) << type;
  }
}

TEST(Locator, TellsIntroducedFromInheritedError) {
  const Diagnosis found = chain({0.25, 0.75, 0.5}).judged();
  EXPECT_EQ(found.errors.at(1).inherited, 0.25);
  EXPECT_EQ(found.errors.at(1).introduced, 0.5);
  EXPECT_EQ(found.errors.at(2).introduced, 0);
}

Rows random_network(test::Dice& dice) {
  // Powers of two put many errors exactly on a threshold.
  const auto error = [&] {
    return dice.one_in(40) ? kInfinity : std::ldexp(1, static_cast<int>(dice.between(-11, -5)));
  };
  Rows network;
  for (std::int64_t left = dice.between(1, 12); left > 0; --left) {
    const std::size_t op = network.add_operator(dice.pick({"Relu", "Const"}), dice.one_in(2));
    if (op > 0 && dice.one_in(2)) network.add_input(op, dice.bits() % op, error());
    if (!dice.one_in(3)) network.add_output(op, error());
  }
  return network;
}

/// The rule as docs/ state it, with no regard for speed.
std::optional<std::size_t> first_by_definition(const Rows& network) {
  std::map<std::size_t, double> errors;
  for (const Row& row : network.rows) {
    const auto is_its_source = [&](const Row& other) {
      return !other.source && other.owner == row.source->op;
    };
    const bool passes_on = row.source && std::ranges::none_of(network.rows, is_its_source);
    const std::size_t op = passes_on ? row.source->op : row.owner;
    if (passes_on && network.subject.operators[op].inserted && network.subject.operators[op].type == "Const")
      continue;
    errors[op] = std::max(errors[op], row.measurement->error);
  }
  for (const auto& op : errors) {
    const auto is_exceeded = [&](const auto& other) {
      return other.first >= op.first || op.second > 2 * other.second;
    };
    if (op.second > kFloor && std::ranges::all_of(errors, is_exceeded)) return op.first;
  }
  return std::nullopt;
}

TEST(Locator, AgreesWithItsDefinitionOnRandomNetworks) {
  constexpr int kSeeds = 2000;
  int diverged = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    test::Dice dice(seed);
    Rows network = random_network(dice);
    const std::optional<std::size_t> expected = first_by_definition(network);
    ASSERT_EQ(first_operator(network.judged(kFloor)), expected) << "seed " << seed;
    std::ranges::reverse(network.rows);
    ASSERT_EQ(first_operator(network.judged(kFloor)), expected) << "reversed, seed " << seed;
    diverged += expected ? 1 : 0;
  }
  EXPECT_GT(diverged, kSeeds / 10);
  EXPECT_LT(diverged, kSeeds * 9 / 10);
}

}  // namespace
}  // namespace ascendtool::compare::operators
