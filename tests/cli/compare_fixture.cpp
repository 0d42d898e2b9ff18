#include "cli/compare_fixture.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"

namespace ascendtool::test {

Tensor off_by(double error, ElementType type) {
  const double scale = 1 + error;
  return {.values = {scale, 2 * scale, 3 * scale, 4 * scale}, .type = type};
}

Tensor half(std::vector<double> values) {
  return {.values = std::move(values), .type = ElementType::kFloat16};
}

std::string CompareFixture::write_dump(const std::string& name, const Dump& dump) {
  std::string path = fmt::format("{}.1.2.{}", name, ++timestamp_);
  scratch.write(path, dump_bytes(dump));
  return path;
}

void CompareFixture::write_golden(const std::string& name, const Tensor& tensor) {
  write_npy(fmt::format("golden/{}.0.1700000000000000.npy", name), tensor);
}

void CompareFixture::write_network(const std::vector<JsonOperator>& operators, const std::string& name) {
  scratch.write(name, network_json(operators));
}

void CompareFixture::write_chain(const std::vector<double>& errors, const std::string& folder) {
  std::vector<JsonOperator> operators{{"x", "Data"}};
  for (const double error : errors) {
    const std::string name = fmt::format("op{}", operators.size());
    operators.push_back({name, "Relu", {operators.back().name + ":0"}});
    write_output(fmt::format("{}/Relu.{}", folder, name), off_by(error));
    write_golden(name);
  }
  write_network(operators);
}

int CompareFixture::run(std::string_view line, const Texts& more) {
  Texts arguments = words(fmt::format("compare {}", line));
  arguments.insert(arguments.end(), more.begin(), more.end());
  last = run_tool(scratch, arguments, environment);
  return last.status;
}

int CompareFixture::compare(std::string_view line, const Texts& more) {
  std::filesystem::remove_all(scratch.path("out"));
  return run(fmt::format("-out out --json {}", line), more);
}

int CompareFixture::compare_network(std::string_view line, const Texts& more) {
  return compare(fmt::format("-m npu -g golden -f model.json {}", line), more);
}

testing::AssertionResult CompareFixture::refused(const Texts& texts) const {
  if (last.status != 2 || !last.out.empty()) return testing::AssertionFailure() << last;
  if (!scratch.list("out").empty())
    return testing::AssertionFailure() << "it wrote " << scratch.list("out")[0];
  for (const std::string& text : texts) {
    if (!contains(last.err, text))
      return testing::AssertionFailure() << "no '" << text << "' in: " << last.err;
  }
  return testing::AssertionSuccess();
}

}  // namespace ascendtool::test
