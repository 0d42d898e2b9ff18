#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <utility>

#include "accuracy/replay/replay.h"
#include "support/tensor_dumps.h"

namespace ascendtool::test {

/// Replays single calls, whose outputs a test computes plainly in float64.
class ReplayFixture : public testing::Test {
 protected:
  /// `name` is "FAMILY.NAME".
  replay::Call call(const std::string& name, const Named& arguments, const Array& output,
                    const std::optional<Array>& gradient = {}) {
    replay::Call made{name.substr(0, name.find('.')), name.substr(name.find('.') + 1), {}, file_of(output)};
    for (const auto& [key, given] : arguments) {
      const auto* const array = std::get_if<Array>(&given);
      made.arguments.push_back(
          {key, array != nullptr, array != nullptr ? file_of(*array) : std::get<std::string>(given)});
    }
    if (gradient) made.gradient_path = file_of(*gradient);
    return made;
  }

  replay::Replay replayed(const replay::Call& target, const std::optional<replay::Call>& golden = {}) {
    return replay::replay_call(target, golden, workers);
  }

  /// The output must be within a few roundings, and the same output 5% larger far from that.
  testing::AssertionResult fits(const std::string& name, const Named& arguments, const Array& output,
                                const std::optional<Array>& gradient = {}) {
    const replay::Replay right = replayed(call(name, arguments, output, gradient));
    if (!right.residual) return testing::AssertionFailure() << name << " was not replayed";
    if (*right.residual > 3 * right.rounding)
      return testing::AssertionFailure() << name << " is off by " << *right.residual;
    const Array larger = output.changed([](std::int64_t, double value) { return 1.05 * value; });
    const std::optional<double> wrong = replayed(call(name, arguments, larger, gradient)).residual;
    if (wrong.value_or(0) < 0.011)
      return testing::AssertionFailure() << name << " misses a gain: " << wrong.value_or(0);
    return testing::AssertionSuccess();
  }

  Array random(Shape shape, ElementType type = ElementType::kBFloat16) {
    return random_array(dice, std::move(shape), type);
  }

  Scratch scratch;
  Workers workers{2};
  Dice dice{1};

 private:
  std::string file_of(const Array& array) {
    return write_array(scratch, std::to_string(files_++) + ".pt", array);
  }

  int files_ = 0;
};

}  // namespace ascendtool::test
