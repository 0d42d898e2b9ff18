// `ascendtool advise`, and the other commands that read models.

#include <fmt/core.h>

#include <filesystem>

#include "cli/compare_fixture.h"
#include "support/model_files.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::string_view kOutline = R"(MODEL soc_version=Ascend310P3 atc_version=7.1.0;
    image Data; w Const;
    conv1 Conv2D image w dims=1,1024; relu1 Relu conv1 dims=1,1024;
    conv2 Conv2D relu1 w dims=1,512; relu2 Relu conv2 dims=1,512;
    dw Conv2D relu2 w _is_fusion_op=true; squeeze Pooling dw; excite Mul dw squeeze;
    slow Cast excite ^w imply_type=3; square Mul slow slow; quant AscendQuant square; out NetOutput quant)";

class Advise : public testing::Test {
 protected:
  Advise() { scratch.write("model.om", om_of(kOutline)); }

  int run(std::string_view line) {
    last = run_tool(scratch, words(line));
    return last.status;
  }
  json document() const { return json::parse(last.out); }

  Scratch scratch;
  Finished last;
};

TEST_F(Advise, PrintsFactsThenTotalsThenRanksThenFindings) {
  ASSERT_EQ(run("advise model.om"), 0) << last;
  EXPECT_THAT(last.out,
              ContainsRegex("Ascend310P3.*13 operators.*3 groups.*"
                            "2 x Conv2D\\+Relu: saves an estimated 6.00 KiB.*1 x Mul\\+AscendQuant.*"
                            "4.00 KiB +conv1, relu1.*conv2, relu2.*square, quant.*cycle.*AI CPU.*slow"));
  EXPECT_EQ(last.err, "");
  EXPECT_THAT(scratch.list(), ElementsAre("model.om"));
}

TEST_F(Advise, TopShortensTheTextButNotTheDocument) {
  ASSERT_EQ(run("advise model.om --top 1"), 0) << last;
  EXPECT_THAT(last.out, AllOf(HasSubstr("conv1"), HasSubstr("2 more groups"), Not(HasSubstr("conv2"))));
  ASSERT_EQ(run("advise model.om --top all"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("square, quant"));
  ASSERT_EQ(run("advise model.om --top 1 --json"), 0) << last;
  EXPECT_EQ(document()["recommendations"].size(), 3U);
}

TEST_F(Advise, TheDocumentHasEveryField) {
  ASSERT_EQ(run("advise model.om --json"), 0) << last;
  const json model = json::parse(R"({"format": "om", "soc_version": "Ascend310P3", "atc_version": "7.1.0",
      "graphs": 1, "operators": 13, "edges": 16, "control_edges": 1, "fused_operators": 1,
      "types": {"AscendQuant": 1, "Cast": 1, "Const": 1, "Conv2D": 3, "Data": 1, "Mul": 2, "NetOutput": 1,
                "Pooling": 1, "Relu": 2}})");
  for (const auto& [key, value] : model.items()) EXPECT_EQ(document()["model"].at(key), value) << key;
  EXPECT_EQ(document()["recommendations"][0], json::parse(R"({"graph": "main", "pattern": "cube_vector",
      "operators": ["conv1", "relu1"], "types": ["Conv2D", "Relu"], "saved_bytes": 4096, "time_us": null,
      "saved_us": null, "tried_by": []})"));
  EXPECT_EQ(document()["blocked"],
            json::parse(R"([{"graph": "main", "producer": "dw", "consumer": "excite", "reason": "cycle"}])"));
  EXPECT_EQ(document()["findings"],
            json::parse(R"([{"graph": "main", "kind": "aicpu", "operators": ["slow"]}])"));
}

TEST_F(Advise, EveryFormatGivesTheSameGroups) {
  const std::string outline = "x Data; w Const; c Conv x w; s Sigmoid c; m Mul c s; out NetOutput m";
  for (const auto& [format, bytes] :
       std::map<std::string, std::string>{{"om", om_of(outline)},
                                          {"atc_json", as_json(ge_model(outline))},
                                          {"ge_proto", as_text(ge_model(outline))},
                                          {"ge_onnx", as_text(ge_onnx_model(outline))},
                                          {"onnx", as_wire(onnx_model(outline))}}) {
    SCOPED_TRACE(format);
    scratch.write("any", bytes);
    ASSERT_EQ(run("advise any --json"), 0) << last;
    EXPECT_EQ(document()["model"]["format"], format);
    EXPECT_EQ(document()["model"].at("soc_version"), nullptr);
    EXPECT_EQ(document()["recommendations"][0]["operators"], json({"c", "s", "m"}));
    EXPECT_EQ(document()["recommendations"][0]["saved_bytes"], 80);
    ASSERT_EQ(run("advise any"), 0) << last;
    EXPECT_EQ(last.out.find("before compilation") == std::string::npos, format == "om") << last;
    ASSERT_EQ(run("inspect any"), 0) << last;
    EXPECT_THAT(last.out, HasSubstr("1 Sigmoid"));
  }
}

TEST_F(Advise, NothingToRecommendIsNoFailure) {
  scratch.write("model.om", om_of("GRAPH empty"));
  ASSERT_EQ(run("advise model.om -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("No operators"));
  EXPECT_EQ(json::parse(scratch.read("out/advice.json"))["recommendations"], json::array());
}

TEST_F(Advise, WritesTheDocumentAndThePage) {
  ASSERT_EQ(run("advise model.om -o a/b"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("a/b/report.html"));
  EXPECT_THAT(scratch.list("a/b"), ElementsAre("advice.json", "report.html"));
  const std::string page = scratch.read("a/b/report.html");
  for (const char* text : {"2 x Conv2D+Relu", "conv1", "relu2", "square", "estimate"})
    EXPECT_NE(page.find(text), std::string::npos) << text;
  ASSERT_EQ(run("advise model.om -o again --json"), 0) << last;
  EXPECT_EQ(last.out, scratch.read("a/b/advice.json"));
  EXPECT_EQ(last.out, scratch.read("again/advice.json"));
}

TEST_F(Advise, NamesAreOnlyEverText) {
  scratch.write(
      "model.om",
      om_of("MODEL soc_version=<soc>\x1B[2J; GRAPH <graph>; </script><name>& Relu pass_name=<pass>\x1B[2J;"
            "\x1B[2J\a\xFF <type>\x1B[2J </script><name>& _pattern=ElemWise"));
  ASSERT_EQ(run("advise model.om -o out"), 0) << last;
  EXPECT_THAT(last.out, AllOf(HasSubstr("</script><name>&"), Not(HasSubstr("\x1B")), Not(HasSubstr("\a"))));
  const std::string page = scratch.read("out/report.html");
  EXPECT_NE(page.find("&lt;/script&gt;&lt;name&gt;&amp;"), std::string::npos);
  for (const char* markup : {"<soc>", "<graph>", "<name>", "<pass>", "<type>"})
    EXPECT_EQ(page.find(markup), std::string::npos) << markup;
  EXPECT_EQ(json::parse(scratch.read("out/advice.json"))["recommendations"][0]["operators"][0],
            "</script><name>&");
  ASSERT_EQ(run("inspect model.om"), 0) << last;
  EXPECT_THAT(last.out, Not(HasSubstr("\x1B")));
  scratch.write("model.om", om_of("a Relu \x1B[2Jghost"));
  ASSERT_EQ(run("advise model.om"), 2) << last;
  EXPECT_THAT(last.err, AllOf(HasSubstr("ghost"), Not(HasSubstr("\x1B"))));
}

TEST_F(Advise, ARefusalWritesNothing) {
  scratch.write("cut.om", om_of(kOutline).substr(0, 300));
  scratch.write("cyclic.om", om_of("a Relu; b Relu a; GRAPH sub; c Relu c"));
  scratch.write("models/inner/net.om", "");
  scratch.write("bad.yaml", "bogus: 1");
  scratch.write("foreign.csv", "Name,Duration(us)\nother,1\n");
  for (const auto& [line, text] :
       std::map<std::string, std::string>{{"--json", "model"},
                                          {"model.om model.om", "one model"},
                                          {"missing.om", "missing.om"},
                                          {"cut.om", "truncated"},
                                          {"cyclic.om --json", "cycle"},
                                          {"models", "models/inner/net.om"},
                                          {"model.om --top 0", "--top"},
                                          {"model.om --patterns bad.yaml", "bogus"},
                                          {"model.om --profile foreign.csv", "foreign.csv"}}) {
    EXPECT_EQ(run("advise -o out " + line), 2) << line;
    EXPECT_THAT(last.err, HasSubstr(text)) << line;
    EXPECT_EQ(last.out, "") << line;
    EXPECT_THAT(scratch.list(), Not(Contains("out"))) << line;
  }
}

TEST_F(Advise, NeverReplacesItsModel) {
  const std::string model = as_json(ge_model(kOutline));
  scratch.write("out/advice.json", model);
  EXPECT_EQ(run("advise out/advice.json -o out"), 2) << last;
  EXPECT_EQ(scratch.read("out/advice.json"), model);
  EXPECT_THAT(scratch.list("out"), ElementsAre("advice.json"));
}

TEST_F(Advise, AnUnreadableProfileAmongOthersGivesStatusThree) {
  scratch.write("prof/op_summary_0.csv", "Op Name,Task Duration(us)\nconv1,90\nrelu1,1\nsquare,5\nquant,7\n");
  scratch.write("prof/op_summary_1.csv", "Other\n");
  ASSERT_EQ(run("advise model.om --profile prof -o out"), 3) << last;
  EXPECT_THAT(last.err, HasSubstr("op_summary_1.csv"));
  EXPECT_THAT(last.out, ContainsRegex("1 +Mul\\+AscendQuant +5.0 us +12.0 us"));
  EXPECT_THAT(scratch.list("out"), ElementsAre("advice.json", "report.html"));
}

TEST_F(Advise, WhatAProfileLacksIsSaidInEveryOutput) {
  scratch.write("times.csv", "Op Name,Task Duration(us)\nconv1,90\nrelu1,soon\nsquare,5\nquant,7\n");
  ASSERT_EQ(run("advise model.om --profile times.csv -o out --json"), 0) << last;
  EXPECT_THAT(last.err, AllOf(HasSubstr("'soon'"), HasSubstr("mac_ratio")));
  EXPECT_THAT(document()["warnings"].get<std::vector<std::string>>(),
              ElementsAre(HasSubstr("'soon'"), HasSubstr("mac_ratio")));
  EXPECT_THAT(document()["caveats"].dump(), HasSubstr("No time is counted for 2 groups"));
  EXPECT_NE(scratch.read("out/report.html").find("'soon'"), std::string::npos);
}

TEST_F(Advise, InspectDescribesAModelEvenIfItIsCyclic) {
  ASSERT_EQ(run("inspect model.om"), 0) << last;
  EXPECT_THAT(
      last.out,
      ContainsRegex("Ascend310P3.*13 operators.*input +image +float16 \\[1,8\\].*output +quant:0.*3 Conv2D"));
  scratch.write("model.om", om_of("a Relu a"));
  ASSERT_EQ(run("inspect model.om --json"), 0) << last;
  EXPECT_EQ(document()["inspected"][0]["model"]["operators"], 1) << last;
  scratch.write("model.om", "PICO and more");
  EXPECT_EQ(run("inspect model.om"), 2) << last;
  EXPECT_THAT(last.err, HasSubstr("SVP"));
}

class Yolov5Example : public Advise {
 protected:
  Yolov5Example() {
    std::filesystem::copy(
        source_path("examples/yolov5"), scratch.path(),
        std::filesystem::copy_options::overwrite_existing | std::filesystem::copy_options::recursive);
  }

  /// That member of each recommendation.
  std::vector<json> each(const char* key) const {
    const json list = document().at("recommendations");
    std::vector<json> values;
    for (const json& one : list) values.push_back(one.at(key));
    return values;
  }
};

TEST_F(Yolov5Example, HasTheGroupsThatItsReadmePromises) {
  ASSERT_EQ(run("advise model.om -o out"), 0) << last;
  EXPECT_THAT(last.out, AllOf(HasSubstr("388 operators"), HasSubstr("57 groups"),
                              HasSubstr("33 x Conv2D+Mul+AscendQuant")));
  EXPECT_THAT(scratch.list("out"), Contains("report.html"));
}

TEST_F(Yolov5Example, ItsProfileRanksEveryGroupByTime) {
  ASSERT_EQ(run("advise model.om --profile op_summary.csv --json"), 0) << last;
  const std::vector<json> times = each("saved_us");
  ASSERT_EQ(times.size(), 57U);
  EXPECT_TRUE(times.back().is_number());
  EXPECT_TRUE(std::is_sorted(times.rbegin(), times.rend()));
}

TEST_F(Yolov5Example, ItsPatternsMatchTheHeadsAndThePyramid) {
  ASSERT_EQ(run("advise model.om --patterns patterns.yaml --json"), 0) << last;
  const std::vector<json> patterns = each("pattern");
  EXPECT_EQ(std::ranges::count(patterns, json("detection_head")), 3);
  EXPECT_EQ(std::ranges::count(patterns, json("pooling_pyramid")), 1);
  EXPECT_THAT(last.err, IsEmpty());
}

class CompareWithOm : public CompareFixture {
 protected:
  /// The fused operator stands for a and b, and is the first that is wrong.
  CompareWithOm() {
    for (const auto& [name, outline] : std::map<std::string, std::string>{
             {"on",
              "GRAPH net; x Data; first Relu x id=1; ab Relu first id=2 _datadump_original_op_names=[a,b] "
              "out._datadump_origin_name=b out._datadump_origin_output_index=0"},
             {"off", "GRAPH net; x Data; first Relu x id=1; a Relu first id=2; b Relu a id=3"}}) {
      scratch.write(fmt::format("{}/om/net.om", name), om_of(outline));
      scratch.write(fmt::format("{}/json/net.json", name), as_json(ge_model(outline)));
    }
    write_output("run/0/net/1/0/Relu.first", off_by(0));
    write_output("run/0/net/1/0/Relu.ab", off_by(1));
    for (const char* name : {"first", "a", "b"}) {
      write_golden(name);
      write_output(fmt::format("unfused/Relu.{}", name), off_by(0));
    }
  }
};

TEST_F(CompareWithOm, GivesTheSameAsWithJson) {
  const std::string leaf = "-m run/0/net/1/0";
  for (const auto& [with_json, with_om] : std::map<std::string, std::string>{
           {leaf + " -g golden -f on/json/net.json", leaf + " -g golden -f on/om/net.om"},
           {leaf + " -g unfused -f on/json/net.json -cf off/json/net.json",
            leaf + " -g unfused -f on/om/net.om -cf off/om/net.om"},
           {"-m run -g golden -f on/json", "-m run -g golden -f on/om"}}) {
    SCOPED_TRACE(with_om);
    ASSERT_EQ(compare(with_json), 0) << last;
    const std::string expected = scratch.read(file());
    ASSERT_EQ(compare(with_om), 0) << last;
    EXPECT_EQ(scratch.read(file()), expected);
    EXPECT_EQ(summary()["first_divergence"], "ab");
  }
}

TEST_F(CompareWithOm, BatchGoesOnPastAnUnreadableModel) {
  scratch.write("on/om/cut.om", "IMOD");
  ASSERT_EQ(compare("-m run -g golden -f on/om"), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("cut.om"));
}

TEST_F(CompareWithOm, RefusesOnnxAsANetwork) {
  for (const std::string& bytes : {as_wire(onnx_model("first Relu")), as_text(ge_onnx_model("first Relu"))}) {
    scratch.write("net.onnx", bytes);
    compare("-m run/0/net/1/0 -g golden -f net.onnx");
    EXPECT_TRUE(refused({"net.onnx", "ONNX", ".om"}));
  }
}

}  // namespace
}  // namespace ascendtool::test
