// What `graph-visualize` and `compare -tp` say of wrong paths, mistyped files and input past a limit.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "cli/module_fixture.h"

namespace ascendtool::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Refusals = std::vector<std::pair<std::string, std::string>>;

class ModuleInput : public ModuleFixture {
 protected:
  ModuleInput() { write_both(chain({1}), chain({1})); }

  Texts warnings() const { return summary().at("warnings"); }

  /// Each is options of graph-visualize, and the message for them.
  void expect_refusals(const Refusals& refusals) {
    for (const auto& [options, message] : refusals) {
      run("graph-visualize -o out " + options);
      EXPECT_TRUE(refused(message)) << options;
    }
  }

  /// Each is a text for the file, and the message for it.
  void expect_refusals(const std::string& options, const std::string& file, const Refusals& refusals) {
    for (const auto& [text, message] : refusals) {
      scratch.write(file, text);
      run("graph-visualize -o out " + options);
      EXPECT_TRUE(refused(message)) << message;
    }
  }

  static std::string dump_of(const std::string& name, const std::string& entry) {
    return fmt::format(R"({{"task": "statistics", "data": {{"{}": {}}}}})", name, entry);
  }
};

TEST_F(ModuleInput, APathTooHighOrTooLowIsToldWhatToPass) {
  for (const char* folder : {"work/npu/step0/rank0", "work/gpu/step0/rank0", "one/run/step0/rank0"})
    write(folder, chain({1}));
  scratch.write("target/dump_tensor_data/x.pt", "");
  scratch.write("arrays/conv.0.1700000000000000.npy", "");
  scratch.write("compare.json", R"({"npu_path": "target"})");
  expect_refusals({{"-tp work", "work: is too high above the dumps; pass one of work/gpu, work/npu"},
                   {"-tp one", "pass one/run\n"},
                   {"-tp target/dump_tensor_data", "is only a part of a dump; pass target\n"},
                   {"-tp target/dump_tensor_data/x.pt", "pass target\n"},
                   {"-tp target/construct.json", "pass target\n"},
                   {"-tp arrays", "use `compare -m FOLDER -g FOLDER`"},
                   {"-tp arrays/conv.0.1700000000000000.npy", "is a tensor"},
                   {"-tp compare.json", "pass it with -i"},
                   {"-i target/dump.json", "pass it with -tp"},
                   {"-i .", "-i takes a file, such as ./compare.json"},
                   {"-tp target -lm golden", "golden: is a folder, but -lm takes a file"}});
}

TEST_F(ModuleInput, SidesThatDoNotPairAreToldWhichWould) {
  for (const char* folder : {"a/step1/rank0", "a/step1/rank1", "b/step1/rank1", "c/step7/rank0"})
    write(folder, chain({1}));
  for (const auto& [given, advised] :
       Refusals{{"-tp a -gp b/step1", "-tp a/step1 -gp b/step1"},
                {"-tp a -gp b/step1/rank1", "-tp a/step1/rank1 -gp b/step1/rank1"},
                {"-tp golden -gp b/step1", "-tp golden -gp b/step1/rank1"},
                {"-tp a -gp c", "-tp a/step1 -gp c/step7"},
                {"-tp b -gp c", "-tp b/step1/rank1 -gp c/step7/rank0"}}) {
    expect_refusals({{given, advised + "\n"}});
    EXPECT_EQ(run("graph-visualize -o out " + advised), 0) << last;
  }
}

TEST_F(ModuleInput, NoResultReplacesAFileOfADump) {
  const std::string before = scratch.read("golden/construct.json");
  graph("--suggest-mapping golden/construct.json");
  EXPECT_TRUE(refused("will not be overwritten"));
  EXPECT_EQ(scratch.read("golden/construct.json"), before);
}

TEST_F(ModuleInput, CompareJsonIsReadAsPeopleTypeIt) {
  scratch.write("c.json",
                "\xEF\xBB\xBF{\"NPU_Path\": \"target\",\r\n\"bench_path \": \"golden\",\r\n"
                R"("is_print_compare_log": "True", "stack_pth": "x"})");
  ASSERT_EQ(run("graph-visualize -i c.json -o out --json"), 0) << last;
  EXPECT_EQ(result()["compared"], 1);
  EXPECT_THAT(last.err, HasSubstr(".output.0: pass"));
  EXPECT_THAT(warnings(),
              ElementsAre("c.json: the key stack_pth is unknown, and ignored; did you mean stack_path?"));
}

TEST_F(ModuleInput, AnAmbiguousCompareJsonIsRefused) {
  write("job/npu", chain({1}));
  expect_refusals("-i job/c.json", "job/c.json",
                  {{R"({"npu_path": "target", "npu_path": "golden"})", "npu_path is given twice"},
                   {R"({"npu_path": "target", "is_print_compare_log": "maybe"})", "must be true or false"},
                   {R"({"npu_path": "npu"})", "start at the working folder; write job/npu"},
                   {R"({"npu_path": "target"})" + std::string(1 << 20, ' '), "limit of 1 MiB"}});
}

TEST_F(ModuleInput, AFileOfAnotherKindIsRefused) {
  expect_refusals("-tp target", "target/stack.json", {{R"({"a": "b"})", "not the stack.json"}});
  expect_refusals("-tp target", "target/construct.json", {{R"({"a": {"b": 1}})", "neither a name nor null"}});
  expect_refusals("-tp target", "target/dump.json",
                  {{dump_of("a", "[1]"), "the data of a is not an object"}});
}

TEST_F(ModuleInput, ADumpPastALimitIsRefused) {
  const std::string long_name((32 << 10) + 1, 'a');
  const std::string zeros = join(Texts(1'000'001, "0"), ",");
  expect_refusals("-tp target", "target/construct.json",
                  {{R"({"a": ")" + long_name + "\"}", "limit of 32 KiB"}});
  expect_refusals(
      "-tp target", "target/dump.json",
      {{dump_of(long_name, "{}"), "limit of 32 KiB"},
       {dump_of("a", forward_entry(R"({")" + std::string(1024, 'k') + R"(": 1})", "")), "limit of 1 KiB"},
       {dump_of("a", forward_entry(zeros, "")), "limit of 1,000,000"}});
}

TEST_F(ModuleInput, ADumpWithoutCallsGetsAWarning) {
  write("target", {});
  ASSERT_EQ(run("graph-visualize -tp target -o out --json"), 0) << last;
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("target/dump.json: holds no calls")));
}

class MappingInput : public ModuleInput {
 protected:
  MappingInput() {
    const auto model = [](const std::string& linear, double scale) {
      const std::string net = "Module.net.Net.forward.0";
      const std::string inner = "Module.net." + linear + ".Linear.forward.0";
      const std::string entry = forward_entry(scaled(1), scaled(scale));
      return Calls{{"Functional.linear.0.forward", inner, entry}, {inner, net, entry}, {net, "", entry}};
    };
    write_both(model("dense", 2), model("project", 1));
  }

  /// Those that name the file.
  Texts warnings_for(std::string_view yaml, const std::string& option = "-lm") {
    scratch.write("m.yaml", yaml);
    EXPECT_EQ(compare(option + " m.yaml"), 0) << last;
    Texts found = warnings();
    std::erase_if(found, [](const std::string& text) { return !text.starts_with("m.yaml: "); });
    return found;
  }
};

TEST_F(MappingInput, AFileWithoutRulesGetsAWarningUnlessItSaysSo) {
  for (const char* option : {"-lm", "-dm", "-cm", "-am"})
    EXPECT_THAT(warnings_for("# nothing yet\n", option), ElementsAre("m.yaml: holds no rules")) << option;
  EXPECT_THAT(warnings_for("Net:\n"), ElementsAre("m.yaml: holds no rules"));
  EXPECT_THAT(warnings_for("{}"), IsEmpty());
}

TEST_F(MappingInput, ARuleThatDoesNothingGetsAWarning) {
  EXPECT_THAT(warnings_for("Net: {dense: project}"), IsEmpty());
  EXPECT_THAT(warnings_for("Net: {dense: no_partner_for_dense}"), IsEmpty());
  EXPECT_THAT(
      warnings_for("Net: {Dense: project}"),
      ElementsAre(
          "m.yaml: `Dense: project` under Net applies to nothing in the target; did you mean dense?"));
  EXPECT_THAT(
      warnings_for("Net: {dense: projct}"),
      ElementsAre("m.yaml: `dense: projct` under Net leads to nothing in the golden; did you mean project?"));
  EXPECT_THAT(warnings_for("Net: {project: dense}"), ElementsAre(HasSubstr("the target's name comes first")));
  EXPECT_THAT(warnings_for("TopLayer: {net: model}\nNet: {dense: project}"),
              ElementsAre(HasSubstr("`net: model`")));
  EXPECT_THAT(warnings_for("dense: project\ndnese: x", "-cm"),
              ElementsAre("m.yaml: the target has no cell dnese"));
  EXPECT_THAT(warnings_for("- {ms_api: Mint.f, pt_api: Torch.f}", "-am"),
              ElementsAre("m.yaml: the target has no API Mint.f"));
}

TEST_F(MappingInput, ARuleThatOnlyALaterRankUsesGetsNoWarning) {
  std::filesystem::remove_all(scratch.path("target"));
  std::filesystem::remove_all(scratch.path("golden"));
  for (const std::size_t rank : {0, 1}) {
    write(fmt::format("target/rank{}", rank), {{layer(rank)}});
    write(fmt::format("golden/rank{}", rank), {{layer(rank + 5)}});
  }
  EXPECT_THAT(warnings_for("TopLayer: {l0: l5, l1: l6}"), IsEmpty());
}

TEST_F(MappingInput, WrongIndentationIsExplained) {
  expect_refusals("-tp target -gp golden -lm m.yaml", "m.yaml",
                  {{"Net:\ndense: project", "line 2: `dense: project` is under no class"},
                   {"Net:\n  dense:\n", "line 2: dense needs the golden's name"},
                   {"TopLayer:\n  Net:\n    dense: project", "line 2: Net has rules inside it"}});
}

TEST_F(MappingInput, MappingsThatCannotActGetAWarning) {
  ASSERT_EQ(compare("-lm -cm"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("-cm and -am rename nothing"));
  write("golden", {{"Torch.add.0.forward"}});
  ASSERT_EQ(graph("--suggest-mapping m.yaml"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("golden/dump.json: has no modules to infer a mapping from"));
}

TEST_F(MappingInput, TheSummaryNamesLayersAsAMappingDoes) {
  ASSERT_EQ(run("graph-visualize -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("  Unmatched in the target: dense in Net\n"
                                  "  Unmatched in the golden: project in Net\n"));
  scratch.write("m.yaml", "Net: {dense: project}");
  ASSERT_EQ(run("graph-visualize -tp target -gp golden -o out -lm m.yaml"), 0) << last;
  EXPECT_THAT(last.out,
              AllOf(HasSubstr("In the model  net.dense (Linear)\n"),
                    HasSubstr("Functional.linear.0.forward in net.project\n"), Not(HasSubstr("Unmatched"))));
}

}  // namespace
}  // namespace ascendtool::test
