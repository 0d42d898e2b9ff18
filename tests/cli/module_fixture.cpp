#include "cli/module_fixture.h"

#include <filesystem>

#include "base/text/text.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

}  // namespace

std::string ModuleFixture::layer(std::size_t number) {
  return "Module.l" + std::to_string(number) + ".Linear.forward.0";
}

Calls ModuleFixture::chain(const std::vector<double>& scales, const std::string& dtype) {
  Calls calls;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    calls.push_back(
        {layer(i), "", forward_entry(scaled(i == 0 ? 1 : scales[i - 1], dtype), scaled(scales[i], dtype))});
  }
  return calls;
}

void ModuleFixture::write(const std::string& folder, const Calls& calls, const DumpStyle& style) const {
  std::filesystem::remove_all(scratch.path(folder));
  write_framework_dump(scratch, folder, calls, style);
}

void ModuleFixture::write_both(const Calls& target, const Calls& golden, const DumpStyle& style) const {
  write("target", target, style);
  write("golden", golden, style);
}

int ModuleFixture::run(const std::string& line, const Texts& more) {
  std::filesystem::remove_all(scratch.path("out"));
  Texts arguments = words(line);
  arguments.insert(arguments.end(), more.begin(), more.end());
  last = run_tool(scratch, arguments);
  return last.status;
}

int ModuleFixture::graph(const std::string& options, const Texts& more) {
  return run("graph-visualize -tp target -gp golden -o out --json " + options, more);
}

int ModuleFixture::compare(const std::string& options, const Texts& more) {
  return run("compare -tp target -gp golden -o out --json " + options, more);
}

testing::AssertionResult ModuleFixture::refused(const std::string& text) const {
  if (last.status == 2 && last.out.empty() && scratch.list("out").empty() && contains(last.err, text))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << last;
}

json ModuleFixture::summary() const { return json::parse(last.out); }

json ModuleFixture::result(std::size_t position) const { return summary().at("results").at(position); }

ResultTable ModuleFixture::table(std::size_t position) const {
  return ResultTable(scratch.path(text_of(result(position).at("csv"))));
}

ModuleFixture::Texts ModuleFixture::failures() const {
  Texts found;
  const json gate = summary().at("gate");
  for (const json& failure : gate.at("failures"))
    found.push_back(text_of(failure.at("tensor")) + " " + text_of(failure.at("condition")));
  return found;
}

json ModuleFixture::nodes(std::size_t position) const {
  return json::parse(scratch.read("out/graph.json")).at("results").at(position).at("target");
}

ModuleFixture::Texts ModuleFixture::each(const std::string& member) const {
  Texts values;
  for (const json& node : nodes()) values.push_back(text_of(node.at(member)));
  return values;
}

std::string ModuleFixture::of(const std::string& id, const std::string& member) const {
  for (const json& node : nodes()) {
    if (node.at("id") == id) return text_of(node.at(member));
  }
  return "no such node";
}

}  // namespace ascendtool::test
