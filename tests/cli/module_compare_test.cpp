// `ascendtool compare` on framework dumps: its table, and the folders, gates and files that both commands
// share.

#include <fmt/core.h>

#include <filesystem>

#include "accuracy/dump/formats/zip_archive.h"
#include "base/text/text.h"
#include "cli/module_fixture.h"
#include "support/paths.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class ModuleCompare : public ModuleFixture {
 protected:
  void write_outputs(const std::string& target, const std::string& golden) {
    write_both({{layer(0), "", forward_entry("", target)}}, {{layer(0), "", forward_entry("", golden)}});
  }

  void write_tensors(const std::string& side, const std::vector<Tensor>& tensors) {
    Calls calls;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      scratch.write(fmt::format("{}/dump_tensor_data/{}.npy", side, i), npy_bytes(tensors[i]));
      calls.push_back({layer(i), "",
                       forward_entry("", tensor_item({.more = fmt::format(R"("data_name": "{}.npy")", i)}))});
    }
    write_framework_dump(scratch, side, calls, {.task = "tensor"});
  }

  bool lacks_workbooks() {
    run("compare -tp target --xlsx");
    return refused("--xlsx: this ascendtool was built without libxlsxwriter");
  }

  void write_runs(const Texts& folders) {
    for (const std::string& folder : folders) write(folder, chain({1}));
  }

  /// Each as "step/rank".
  Texts places() const {
    Texts found;
    const json results = summary().at("results");
    for (const json& one : results) found.push_back(one.at("step").dump() + "/" + one.at("rank").dump());
    return found;
  }

  /// For a MindSpore target with these names, each with the same entry.
  Texts golden_names(const Texts& target, const Texts& golden, const std::string& entry,
                     const std::string& options) {
    const auto calls = [&](const Texts& names) {
      Calls made;
      for (const std::string& name : names) made.push_back({name, "", entry});
      return made;
    };
    write("target", calls(target), {.framework = "mindspore"});
    write("golden", calls(golden));
    EXPECT_EQ(compare(options), 0) << last;
    return table().column("Bench Name");
  }

  std::string sheet() const {
    dump::ZipArchive book(std::make_shared<File>(scratch.path(result().at("xlsx").get<std::string>())));
    const dump::ZipEntry& entry = *book.find("xl/worksheets/sheet1.xml");
    return book.locate(entry).read(0, entry.size);
  }
};

TEST_F(ModuleCompare, ARowOfStatistics) {
  write_outputs(tensor_item({3, -kInf, 1, 5, "torch.float32", "[2, 6]", R"("requires_grad": true)"}),
                tensor_item({2, -4, 0, 5, "Float32", "[2, 6]"}));
  ASSERT_EQ(compare(), 0) << last;
  const std::string name = layer(0) + ".output.0";
  EXPECT_EQ(table().rows().at(0),
            (Texts{name,
                   name,
                   "torch.float32",
                   "Float32",
                   "[2, 6]",
                   "[2, 6]",
                   "True",
                   "None",
                   "1",
                   "-inf",
                   "1",
                   "0",
                   "50%",
                   "inf",
                   "inf",
                   "0",
                   "3",
                   "-inf",
                   "1",
                   "5",
                   "2",
                   "-4",
                   "0",
                   "5",
                   "True",
                   "error",
                   R"(["the target has NaN or Inf, and the golden has not","the error starts here"])"}));
  EXPECT_THAT(result()["csv"].get<std::string>(), ContainsRegex("^out/compare_result_[0-9]{14}\\.csv$"));
}

TEST_F(ModuleCompare, ItemsAreFlattenedAndPairByName) {
  const std::string one = scaled(1);
  write_both({{layer(0), "",
               fmt::format(R"({{"input_args": [[{0}, null], []], "input_kwargs": {{"type": {{"a": {0}}}}},
                  "output": [{0}], "is_recompute": false, "parameters": {{"weight": {0}}}}})",
                           one)}},
             {{layer(0), "", forward_entry("", one + "," + one, one)}});
  ASSERT_EQ(compare(), 0) << last;
  const std::string node = layer(0);
  EXPECT_THAT(table().column("NPU Name"),
              ElementsAre(node + ".input.0.0", node + ".input.0.1", node + ".input.type.a",
                          node + ".parameters.weight", node + ".output.0"));
  EXPECT_THAT(table().column("Result"), ElementsAre("unmatched", "unmatched", "unmatched", "pass", "pass"));
  EXPECT_EQ(table().column("Bench max").front(), "N/A");
  EXPECT_EQ(result()["compared"], 1);
}

TEST_F(ModuleCompare, ManyItemsPairByNameInAnyOrder) {
  const auto entry = [](bool descends) {
    Texts members;
    for (int i = 1; i <= 100; ++i) members.push_back(fmt::format(R"("k{}": {})", i, scaled(i)));
    if (descends) std::ranges::reverse(members);
    return R"({"input_kwargs": {)" + join(members, ",") + "}}";
  };
  write_both({{layer(0), "", entry(false)}}, {{layer(0), "", entry(true)}});
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(table().column("Bench Name"), table().column("NPU Name"));
  EXPECT_EQ(table().column("Bench max").back(), "100");
}

TEST_F(ModuleCompare, BackwardCallsPairInOrderOfAppearance) {
  const std::string entry = backward_entry("", scaled(1));
  write_both({{"Torch.add.7.backward", "", entry}},
             {{"Torch.add.7.backward", "", "{}"}, {"Torch.add.3.backward", "", entry}});
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_THAT(table().column("Bench Name"), ElementsAre("Torch.add.3.backward.output.0"));
}

TEST_F(ModuleCompare, TheFirstChecksumThatDiffersIsTheDivergence) {
  const auto item = [](const std::string& sum) { return tensor_item({.more = R"("md5": ")" + sum + '"'}); };
  write_outputs(item("00000001") + "," + item("00000002"), item("00000001") + "," + item("00000003"));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(summary()["mode"], "md5");
  EXPECT_EQ(result()["first_divergence"], layer(0));
  EXPECT_THAT(table().column("BENCH MD5"), ElementsAre("00000001", "00000003"));
  EXPECT_THAT(table().column("Result"), ElementsAre("pass", "error"));
}

TEST_F(ModuleCompare, TensorsThatHaveNoMetricsSayWhy) {
  write_tensors("target", {{{3, 0}, Shape{1, 2}}, {{1, 2}}, {{kNan, 1}}, {{3}}, {}});
  write_tensors("golden", {{{0, 4}}, {{1, 2, 3}}, {{1, 1}}, {{2}}, {}});
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_THAT(table().column("EucDist"),
              ElementsAre("5", "shape unmatched", "N/A", "unsupported", "unsupported"));
  EXPECT_THAT(table().column("MaxAbsErr"), ElementsAre("4", "shape unmatched", "N/A", "1", "unsupported"));
  ASSERT_EQ(compare("--fail-if eucdist>9"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre(HasSubstr(layer(1)), HasSubstr(layer(2))));
}

TEST_F(ModuleCompare, AnUnreadableTensorIsExit3AndFailsEveryGate) {
  write_tensors("target", {{{1, 2}}, {{1, 2}}});
  write_tensors("golden", {{{1, 2}}, {{1, 2}}});
  scratch.write("target/dump_tensor_data/0.npy", "damaged");
  std::filesystem::remove(scratch.path("golden/dump_tensor_data/1.npy"));
  ASSERT_EQ(compare(), 3) << last;
  EXPECT_THAT(table().column("Result"), ElementsAre("warning", "warning"));
  EXPECT_THAT(summary()["unreadable"],
              ElementsAre("target/dump_tensor_data/0.npy", "golden/dump_tensor_data/1.npy"));
  EXPECT_EQ(run("compare -tp target -gp golden -o out --fail-on error --junit out/j.xml"), 1) << last;
  EXPECT_THAT(last.out, ContainsRegex("FAILED.*0.npy.*could not be read"));
  EXPECT_THAT(scratch.read("out/j.xml"), ContainsRegex(R"(tests="3" failures="1" errors="0" skipped="2")"));
}

TEST_F(ModuleCompare, ADataMappingPairsItems) {
  scratch.write("map.yaml",
                "Cell.a.A.forward.0.input.0: Module.b.B.forward.0.output.0\nCell.typo.input.0: x");
  EXPECT_THAT(golden_names({"Cell.a.A.forward.0"}, {"Module.b.B.forward.0"},
                           forward_entry(scaled(1), scaled(1)), "-dm map.yaml"),
              ElementsAre("Module.b.B.forward.0.output.0", "N/A"));
  EXPECT_THAT(summary()["warnings"], ElementsAre("map.yaml: the target has no item Cell.typo.input.0"));
}

TEST_F(ModuleCompare, ACellMappingTakesWholeNamesBeforeParts) {
  scratch.write("map.yaml", "Dense: Linear\nfc.Dense: head.Head\nblock: layer");
  EXPECT_THAT(
      golden_names({"Cell.fc.Dense.forward.0", "Cell.block.block.Dense.forward.0"},
                   {"Module.head.Head.forward.0", "Module.layer.block.Linear.forward.0"},
                   forward_entry("", scaled(1)), "-cm map.yaml"),
      ElementsAre("Module.head.Head.forward.0.output.0", "Module.layer.block.Linear.forward.0.output.0"));
}

TEST_F(ModuleCompare, AnApiMappingRenamesAndReorders) {
  EXPECT_THAT(
      golden_names({"Mint.add.0.forward", "MintFunctional.relu.0.forward", "Functional.dense.0.forward"},
                   {"Torch.add.0.forward", "Functional.relu.0.forward", "Functional.linear.0.forward"},
                   forward_entry("", scaled(1)), "-am"),
      Not(testing::Contains("N/A")));
  scratch.write("map.yaml",
                "- ms_api: Functional.f\n  pt_api: Torch.g\n  ms_args: [0, 1]\n  pt_args: [1, 0]");
  EXPECT_THAT(golden_names({"Functional.f.0.forward"}, {"Torch.g.0.forward"},
                           forward_entry("null,null,null", ""), "-am map.yaml"),
              ElementsAre("Torch.g.0.forward.input.1", "Torch.g.0.forward.input.0", "N/A"));
  scratch.write("map.yaml", "- {ms_api: a, pt_api: b, ms_args: [0]}");
  compare("-am map.yaml");
  EXPECT_TRUE(refused("equally long"));
  scratch.write("map.yaml", "- {ms_api: a, pt_api: b}\n- {ms_api: a, pt_api: c}");
  compare("-am map.yaml");
  EXPECT_TRUE(refused("line 2: a has a rule already"));
}

TEST_F(ModuleCompare, DumpsPairByStepAndRank) {
  write_runs({"target/step10/rank0", "target/step2/proc77", "target/step2/rank1", "target/notes/rank0",
              "golden/step10/rank", "golden/step2/rank0"});
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_THAT(places(), ElementsAre("2/0", "10/0"));
  EXPECT_THAT(summary()["warnings"], ElementsAre("target/step2/rank1: no partner"));
  EXPECT_THAT(result(1)["csv"].get<std::string>(), HasSubstr("compare_result_step10_rank0_"));
  ASSERT_EQ(graph("--step 10,7 --rank 0"), 0) << last;
  EXPECT_THAT(places(), ElementsAre("10/0"));
  EXPECT_THAT(summary()["warnings"], ElementsAre("--step 7: there is no such folder"));
  ASSERT_EQ(run("compare -tp target/step2/rank1/dump.json -gp golden/step2/rank0 -o out --json"), 0) << last;
  EXPECT_THAT(places(), ElementsAre("null/null"));
}

TEST_F(ModuleCompare, UnusableDumpsAreRefusedWithNothingWritten) {
  write_runs({"target/rank0", "target/rank1", "golden/rank0", "golden/rank1"});
  for (const auto& [file, text, message] : std::vector<std::array<std::string, 3>>{
           {"dump.json", R"({"task": "statistics", "data": {"a": {)", "rank1/dump.json: is not valid JSON"},
           {"dump.json", R"({"task": "tensor", "data": {}})", "of the mode tensor"},
           {"dump.json", R"({"task": "overflow_check", "data": {}})", "overflow_check"},
           {"dump.json", R"({"task": "statistics", "level": "debug", "data": {}})", "debug.json"},
           {"construct.json", "[]", "rank1/construct.json"},
           {"stack.json", "{", "rank1/stack.json"},
           {"../proc5/dump.json", "{}", "both rank 0"}}) {
    write_runs({"target/rank1"});
    scratch.write("target/rank1/" + file, text);
    graph("--jobs 1");
    EXPECT_TRUE(refused(message));
    compare("--jobs 1");
    EXPECT_TRUE(refused(message));
  }
}

TEST_F(ModuleCompare, AWholeNumberMayHaveAPoint) {
  write_outputs(tensor_item({.shape = "[2.0, 4]"}), tensor_item({.shape = "[2, 4]"}));
  ASSERT_EQ(compare("--fail-on error"), 0) << last;
  EXPECT_THAT(table().column("NPU Tensor Shape"), ElementsAre("[2, 4]"));
}

TEST_F(ModuleCompare, ADumpWhoseKeysWereReorderedGetsAWarning) {
  write_both(chain({1, 1}), chain({1, 1}));
  const std::string sorted = json::parse(scratch.read("target/dump.json")).dump();
  const std::string reversed =
      fmt::format(R"({{"data": {{"{}": {{}}, "{}": {{}}}}, "task": "statistics"}})", layer(1), layer(0));
  for (const std::string& text : {sorted, reversed}) {
    scratch.write("target/dump.json", text);
    ASSERT_EQ(graph(), 0) << last;
    const Texts warnings = summary()["warnings"];
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("target/dump.json: its keys have been reordered")));
  }
}

TEST_F(ModuleCompare, BadUsageIsRefusedByName) {
  write_both(chain({1}), chain({1}));
  scratch.write("map.yaml", "");
  for (const auto& [options, message] :
       std::map<std::string, std::string>{{"-m torchair", "torchair"},
                                          {"-m atb", "atb"},
                                          {"-m offline_model", "offline_model"},
                                          {"--consistent_check", "--consistent_check"},
                                          {"--backend fsdp", "--backend"},
                                          {"--baseline old.csv", "old.csv"},
                                          {"--baseline-factor 3", "needs --baseline"},
                                          {"--fail-on drift", "drift"},
                                          {"--fail-if Cosine<1", "no metric 'Cosine'"},
                                          {"--rank one", "--rank"},
                                          {"--tolerance -1", "--tolerance"},
                                          {"-i compare.json", "in place of"},
                                          {"-lm absent.yaml", "absent.yaml"},
                                          {"-lm --suggest-mapping m.yaml", "exclude"},
                                          {"--report target", "is a folder"},
                                          {"-dm map.yaml --junit map.yaml", "will not be overwritten"}}) {
    compare(options);
    EXPECT_TRUE(refused(message)) << options;
  }
  run("compare -tp target");
  EXPECT_TRUE(refused("-gp"));
  run("graph-visualize -tp target");
  EXPECT_TRUE(refused("-o"));
}

TEST_F(ModuleCompare, OldScriptsRun) {
  write_both(chain({2}), chain({1}));
  scratch.write("stacks.json", fmt::format(R"({{"{}": ["File a.py, line 1, in f, \n x"]}})", layer(0)));
  scratch.write("compare.json", R"({"npu_path": "target/dump.json", "bench_path": "golden/dump.json",
                                    "stack_path": "stacks.json", "is_print_compare_log": true})");
  ASSERT_EQ(run("compare -i compare.json -s -c -hl -f -da -m auto --json"), 0) << last;
  EXPECT_THAT(table().column("NPU_Stack_Info"), ElementsAre(HasSubstr("a.py"), "None"));
  EXPECT_EQ(scratch.list("output").size(), 1U);
  EXPECT_THAT(last.err, HasSubstr(".output.0: error"));
  ASSERT_EQ(run("graph_visualize -i compare.json -o out -progress_log -tensor_log"), 0) << last;
  EXPECT_THAT(last.out, testing::StartsWith("The error starts at " + layer(0)));
  EXPECT_THAT(scratch.list("out"), ElementsAre("graph.json", "index.html"));
}

TEST_F(ModuleCompare, EachWordOfFailOnPassesAndFails) {
  const Calls golden = chain({1, 1});
  for (const auto& [target, failing] :
       std::vector<std::pair<Calls, std::string>>{{golden, ""},
                                                  {chain({1, 1.05}), "divergence"},
                                                  {chain({1, 1.2}), "divergence warning"},
                                                  {chain({1, 2}), "divergence warning error"},
                                                  {chain({1, 1, 1}), "unmatched"}}) {
    write_both(target, golden);
    for (const std::string word : {"error", "warning", "unmatched", "divergence"}) {
      const int expected = failing.find(word) == std::string::npos ? 0 : 1;
      EXPECT_EQ(graph("--allow-partial --fail-on " + word), expected) << word << last;
      EXPECT_EQ(compare("--allow-partial --fail-on " + word), expected) << word << last;
      EXPECT_EQ(failures().size(), expected);
    }
  }
}

TEST_F(ModuleCompare, AGateNeverPassesOnNothing) {
  write_both(chain({1, 1, 1}), chain({1}));
  EXPECT_EQ(graph(), 0) << last;
  EXPECT_EQ(graph("--fail-on error"), 1) << last;
  EXPECT_THAT(last.err, ContainsRegex("--fail-on.*1 of 3"));
  write_both({{layer(0)}}, {{layer(0)}}, {.task = "structure"});
  EXPECT_EQ(graph("--fail-on unmatched,divergence"), 0) << last;
  for (const char* gate :
       {"--fail-if NormRelativeErr>0", "--fail-on divergence", "--fail-on unmatched,overflow"})
    EXPECT_EQ(graph(gate), 1) << gate << last;
}

TEST_F(ModuleCompare, ConditionsTakePercentagesAsRatios) {
  write_both(chain({1.25, 1}), chain({1, 1}));
  EXPECT_EQ(compare("--fail-if normrelativeerr>0.25"), 0) << last;
  ASSERT_EQ(compare("--fail-if NormRelativeErr>=0.25"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre(layer(0) + ".output.0 NormRelativeErr>=0.25",
                                      layer(1) + ".input.0 NormRelativeErr>=0.25"));
  EXPECT_EQ(graph("", {"--fail-if", "Max diff > 0.2"}), 1) << last;
  EXPECT_EQ(summary()["gate"]["failures"][0]["value"], 0.25);
}

TEST_F(ModuleCompare, AGateFileHasExceptions) {
  write_both(chain({1.25, 1}), chain({1, 1}));
  const std::string start = "fail_if: [NormRelativeErr>0.1]\noverrides:\n";
  scratch.write("gate.yaml", start + "- {operators: '*.l0.*', fail_if: []}\n- {types: Conv, fail_if: []}");
  ASSERT_EQ(compare("--gate gate.yaml"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre(HasSubstr(layer(1))));
  EXPECT_THAT(last.err, HasSubstr("Conv matches no row"));
  scratch.write("gate.yaml", start + "- {types: Linear, fail_if: [NormRelativeErr>0.3]}");
  EXPECT_EQ(graph("--gate gate.yaml"), 0) << last;
}

TEST_F(ModuleCompare, JunitHasACaseForEachRowOrNode) {
  write_both(chain({1, 2, 2}), chain({1, 1}));
  ASSERT_EQ(compare("--fail-on error --allow-partial --junit out/j.xml"), 1) << last;
  EXPECT_THAT(scratch.read("out/j.xml"), ContainsRegex(R"(tests="6" failures="1".*skipped="2")"));
  EXPECT_THAT(scratch.read("out/j.xml"), ContainsRegex("l1.Linear.forward.0.output.0[^<]*<failure"));
  ASSERT_EQ(graph("--fail-on error --allow-partial --junit out/j.xml"), 1) << last;
  EXPECT_THAT(scratch.read("out/j.xml"), ContainsRegex(R"(tests="3" failures="1".*skipped="1")"));
  EXPECT_THAT(scratch.read("out/j.xml"), ContainsRegex("l1.Linear.forward.0[^<]*<failure"));
}

TEST_F(ModuleCompare, AWorkbookHasNumbersAsNumbers) {
  if (lacks_workbooks()) GTEST_SKIP() << last.err;
  write_outputs(scaled(1.5), scaled(1));
  ASSERT_EQ(compare("--xlsx"), 0) << last;
  EXPECT_THAT(sheet(), HasSubstr("<t>NPU Name</t>"));
  EXPECT_THAT(sheet(), ContainsRegex(R"(<c r="M2" s="[0-9]+"><v>0.5</v>)"));
  EXPECT_EQ(scratch.list("out").size(), 2U);
}

TEST_F(ModuleCompare, AWorkbookThatLostRowsIsAnError) {
  if (lacks_workbooks()) GTEST_SKIP() << last.err;
  const Calls calls = chain(std::vector<double>(200, 1));
  write_both(calls, calls);
  // Room for the CSV and the packed workbook, but not for the sheet before it is packed.
  last = run_program(
      scratch,
      {"bash", "-c", R"(ulimit -f 200; "$0" compare -tp target -gp golden -o out --xlsx)", binary_path()});
  EXPECT_TRUE(refused("workbook here"));
}

TEST_F(ModuleCompare, HostileNamesStayText) {
  const std::string name = "=1+</script><b>&\",.forward.0";
  write_both({{name, "", forward_entry("", scaled(2))}}, {{name, "", forward_entry("", scaled(1))}});
  ASSERT_EQ(compare("--report out/page.html --junit out/j.xml --fail-on error"), 1) << last;
  EXPECT_EQ(result()["first_divergence"], name);
  EXPECT_THAT(table().column("NPU Name"), ElementsAre("'" + name + ".output.0"));
  for (const char* file : {"out/page.html", "out/j.xml"})
    EXPECT_THAT(scratch.read(file), Not(HasSubstr("</script><b>")));
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_THAT(each("id"), ElementsAre(name));
  if (lacks_workbooks()) return;
  ASSERT_EQ(compare("--xlsx"), 0) << last;
  EXPECT_THAT(sheet(), HasSubstr("<t>=1+&lt;/script&gt;"));
}

TEST_F(ModuleCompare, ResultsDoNotDependOnTheWorkers) {
  std::vector<double> scales(5000, 1);
  scales[4321] = 3;
  write_both(chain(scales), chain(std::vector<double>(scales.size(), 1)));
  const auto outputs = [&](const std::string& jobs) {
    EXPECT_EQ(compare("--jobs " + jobs), 0) << last;
    const std::string csv = scratch.read(result()["csv"].get<std::string>());
    EXPECT_EQ(graph("--jobs " + jobs), 0) << last;
    return csv + scratch.read("out/graph.json") + scratch.read("out/index.html");
  };
  EXPECT_TRUE(outputs("1") == outputs("3"));
  EXPECT_EQ(of(layer(4321), "status"), "error");
  EXPECT_THAT(summary()["warnings"], IsEmpty());
}

}  // namespace
}  // namespace ascendtool::test
