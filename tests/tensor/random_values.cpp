#include "tensor/random_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/non_finite.h"

namespace ascendtool::test {
namespace {

struct Pattern {
  const char* name;
  /// `progress` runs from 0 to 1 along the tensor.
  double (*draw)(Dice& dice, double progress);
};

constexpr std::array<Pattern, 8> kPatterns{{
    {"bell", [](Dice& dice, double) { return dice.bell(); }},
    {"rectified", [](Dice& dice, double) { return std::max(dice.bell(), 0.0); }},
    {"offset", [](Dice& dice, double) { return 1 + dice.bell() / 1000; }},
    {"ramp", [](Dice&, double progress) { return 2 * progress - 1; }},
    {"sparse", [](Dice& dice, double) { return dice.one_in(500) ? dice.bell() : 0; }},
    {"fading", [](Dice& dice, double progress) { return dice.bell() * (progress < 0.5 ? 1 : 1e-20); }},
    {"constant", [](Dice&, double) { return 0.7; }},
    {"zero", [](Dice&, double) { return 0.0; }},
}};

std::vector<double> draw_side(Dice& dice, std::size_t count, std::string& description) {
  const Pattern pattern = dice.pick_from(kPatterns);
  const double scale = dice.one_in(4) ? dice.pick({1e-200, 1e-40, 1e-17, 1e-14, 1e-6, 1e9, 1e19, 1e38, 1e140})
                                      : dice.pick({0.01, 1.0, -3.0, 8.0, 100.0, 6e4, 2e5});
  description += fmt::format("{} of scale {}; ", pattern.name, scale);
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = scale * pattern.draw(dice, static_cast<double>(i) / static_cast<double>(count));
  }
  return values;
}

std::vector<double> with_noise(Dice& dice, std::vector<double> values, std::string& description) {
  const double noise = dice.pick({0.0, 1e-6, 1e-3, 0.05, 2.0});
  description += fmt::format("noise {}; ", noise);
  for (double& value : values) value *= 1 + noise * dice.bell();
  return values;
}

void sprinkle_specials(Dice& dice, ValuePair& pair) {
  constexpr std::array kSpecials{kNaN, kInfinity, -kInfinity, double{std::numeric_limits<float>::lowest()}};
  const std::array specials{dice.pick_from(kSpecials), dice.pick_from(kSpecials)};
  const bool in_target = !dice.one_in(5);
  const bool in_golden = !in_target || !dice.one_in(5);
  const std::int64_t count = std::ssize(pair.target);
  const auto interval = dice.pick<std::int64_t>({1, 3, 1000, count, count});
  pair.description += fmt::format("{} and {} at one in {}", specials[0], specials[1], interval);
  for (std::int64_t i = dice.between(0, interval - 1); i < count; i += interval) {
    const double special = dice.pick_from(specials);
    if (in_target) pair.target[i] = special;
    if (in_golden) pair.golden[i] = special;
  }
}

}  // namespace

ValuePair random_values(Dice& dice, std::size_t count) {
  ValuePair pair;
  pair.golden = draw_side(dice, count, pair.description);
  pair.target = dice.one_in(4) ? draw_side(dice, count, pair.description)
                               : with_noise(dice, pair.golden, pair.description);
  if (dice.one_in(3)) sprinkle_specials(dice, pair);
  return pair;
}

}  // namespace ascendtool::test
