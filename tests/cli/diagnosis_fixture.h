#pragma once

#include <filesystem>
#include <functional>

#include <fmt/core.h>
#include "cli/module_fixture.h"
#include "support/tensor_dumps.h"

namespace ascendtool::test {

using Change = std::function<double(std::int64_t, double)>;

inline double unchanged(std::int64_t, double value) { return value; }

/// Where a run of `block` goes wrong.
struct Mistake {
  Change input = unchanged;
  Change weight = unchanged;
  Change product = unchanged;
  Change between = unchanged;
  std::string scale = "0.5";
};

class Diagnosis : public ModuleFixture {
 protected:
  static constexpr const char* kBlock = "Module.block.Block.forward.0";
  static constexpr const char* kFirst = "Module.block.first.Linear.forward.0";
  static constexpr const char* kSecond = "Module.block.second.Linear.forward.0";

  /// Two linear layers with a multiplication and some code that is not dumped between them.
  static std::vector<TensorCall> block(ElementType type, const Mistake& mistake = {}) {
    Dice dice(5);
    const Array input = random_array(dice, {1, 40, 32}).as(type).changed(mistake.input);
    const Array first = random_array(dice, {32, 32}).as(type).changed(mistake.weight);
    const Array second = random_array(dice, {32, 32}).as(type);
    const Array product = linear_of(input, first).changed(mistake.product);
    const Array halved =
        product.changed([&](std::int64_t, double x) { return x * std::stod(mistake.scale); });
    const Array given = halved.changed(mistake.between);
    const Array output = linear_of(given, second);
    return {{"Functional.linear.0.forward", kFirst, {input, first}, {product}},
            {kFirst, kBlock, {input}, {product}, {{"weight", first}}},
            {"Tensor.mul.0.forward", kBlock, {product, mistake.scale}, {halved}},
            {"Functional.linear.1.forward", kSecond, {given, second}, {output}},
            {kSecond, kBlock, {given}, {output}, {{"weight", second}}},
            {kBlock, "", {input}, {output}}};
  }

  void write_runs(const std::vector<TensorCall>& target, const std::vector<TensorCall>& golden) {
    for (const char* side : {"target", "golden"}) std::filesystem::remove_all(scratch.path(side));
    write_tensor_dump(scratch, "target", target);
    write_tensor_dump(scratch, "golden", golden);
  }

  /// Returns "NODE CAUSE PATTERN", or the verdict if no node is named.
  std::string answer(const Mistake& mistake, const std::string& options = "") {
    write_runs(block(ElementType::kBFloat16, mistake), block(ElementType::kFloat32));
    EXPECT_EQ(compare(options), 0) << last;
    return said();
  }

  std::string said() const {
    const nlohmann::json found = result();
    if (found["first_divergence"].is_null()) return found["verdict"];
    return fmt::format("{} {} {}", found["first_divergence"].get<std::string>(),
                       found["cause"].get<std::string>(),
                       found["pattern"].is_null() ? "-" : found["pattern"]["kind"].get<std::string>());
  }

  int alone(const std::string& options = "--json") { return run("compare -tp target -o out " + options); }
};

}  // namespace ascendtool::test
