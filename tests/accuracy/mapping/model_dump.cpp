#include "accuracy/mapping/model_dump.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <random>

namespace ascendtool::test {
namespace {

constexpr std::int64_t kInputWidth = 16;

struct FakeTensor {
  std::string name;  ///< which decides its statistics
  std::int64_t rows = 0;
  std::int64_t width = 0;
  double drift = 0;
};

class ModelRun {
 public:
  explicit ModelRun(const RunSettings& settings) : settings_(settings) {}

  // NOLINTNEXTLINE(misc-no-recursion): the models of tests are shallow enough
  FakeTensor call_all(const std::vector<Layer>& layers, const std::string& outer_path,
                      const std::string& caller, FakeTensor value) {
    for (const Layer& layer : layers) {
      const std::string path = outer_path.empty() ? layer.name : outer_path + "." + layer.name;
      const std::string node = fmt::format("Module.{}.{}.forward.0", path, layer.class_name);
      const bool is_list = layer.role.empty();
      if (!is_list) links.push_back(fmt::format(R"("{}": "{}")", node, caller));
      const FakeTensor input =
          layer.rows == 0 ? value : FakeTensor{layer.role + " in", layer.rows, value.width};
      const FakeTensor output =
          result_of(layer, call_all(layer.inside, path, is_list ? caller : node, input));
      if (!is_list) record(layer, node, input, output);
      if (!is_list) modules.push_back({path, layer.role});
      if (!layer.is_branch) value = output;
    }
    return value;
  }

  std::vector<std::string> entries;
  std::vector<std::string> links;
  std::vector<DumpedModule> modules;

 private:
  static FakeTensor result_of(const Layer& layer, const FakeTensor& last) {
    const bool computes = layer.inside.empty() ? !layer.passes_through : layer.adds_to_result;
    return computes
               ? FakeTensor{layer.role, last.rows, layer.width == 0 ? last.width : layer.width, layer.drift}
               : last;
  }

  void record(const Layer& layer, const std::string& node, const FakeTensor& input,
              const FakeTensor& output) {
    const FakeTensor weight{layer.role + " weight", output.width, input.width};
    const unsigned activation_seed = 1000 * settings_.weight_seed + settings_.input_seed;
    entries.push_back(
        fmt::format(R"("{}": {{"input_args": [{}], "output": [{}], "parameters": {{{}}}}})", node,
                    item(input, activation_seed), item(output, activation_seed),
                    layer.has_weight ? R"("weight": )" + item(weight, settings_.weight_seed) : ""));
  }

  /// Near what normally distributed values give, so that tensors of one shape are hard to tell apart.
  std::string item(const FakeTensor& tensor, unsigned seed) const {
    const std::string key = fmt::format("{} {}", tensor.name, seed);
    std::seed_seq sequence(key.begin(), key.end());
    std::mt19937 random(sequence);
    const auto unit = [&] { return 2 * static_cast<double>(random()) / std::mt19937::max() - 1; };
    const auto around = [&](double middle, double reach) {
      const double exact = middle + reach * unit();
      return exact * (1 + tensor.drift + settings_.rounding * unit());
    };
    const double root = std::sqrt(static_cast<double>(tensor.rows * tensor.width));
    const std::array statistics{around(3, 0.7), around(-3, 0.7), around(0, 2 / root),
                                around(root, root / 10)};
    return fmt::format(R"({{"type": "torch.Tensor", "dtype": "torch.float32", "shape": [{}, {}], )"
                       R"("Max": {}, "Min": {}, "Mean": {}, "Norm": {}}})",
                       tensor.rows, tensor.width, statistics[0], statistics[1], statistics[2], statistics[3]);
  }

  RunSettings settings_;
};

}  // namespace

std::vector<DumpedModule> write_model_dump(const Scratch& scratch, const std::string& folder,
                                           const std::vector<Layer>& model, const RunSettings& settings) {
  ModelRun run(settings);
  run.call_all(model, "", "", {"input", settings.rows, kInputWidth});
  scratch.write(folder + "/dump.json",
                fmt::format(R"({{"task": "statistics", "level": "L0", "data": {{{}}}}})",
                            fmt::join(run.entries, ",\n")));
  scratch.write(folder + "/construct.json", fmt::format("{{{}}}", fmt::join(run.links, ",\n")));
  return run.modules;
}

}  // namespace ascendtool::test
