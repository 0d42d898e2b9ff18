// `ascendtool compare`: how its options are spelled, and what it says to bad options and paths.

#include "cli/compare_fixture.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

using Compare = CompareFixture;

TEST_F(Compare, RefusesBadUsageByName) {
  write_chain({0, 0, 0});
  const std::vector<std::pair<std::string, Texts>> cases{{"-outt x", {"-outt", "-out"}},
                                                         {"stray", {"stray"}},
                                                         {"-c", {"-c", "value"}},
                                                         {"--quiet=1", {"--quiet"}},
                                                         {"-v 3", {"-v"}},
                                                         {"-max -1", {"-max"}},
                                                         {"--tolerance 0", {"--tolerance"}},
                                                         {"--tolerance nan", {"--tolerance"}},
                                                         {"--jobs 0", {"--jobs"}},
                                                         {"--device x", {"--device"}},
                                                         {"--step -1", {"--step"}},
                                                         {"--dtype int4", {"--dtype"}},
                                                         {"--shape 1,x", {"--shape"}},
                                                         {"--plugin-timeout 0", {"--plugin-timeout"}},
                                                         {"-alg 10,Cosine", {"10", "Cosine"}},
                                                         {"-a 0", {"-a"}},
                                                         {"-a 0:key", {"-a"}},
                                                         {"-a :key=1", {"-a"}},
                                                         {"-c missing", {"missing"}},
                                                         {"-cf model.json -q model.json", {"-cf", "-q"}},
                                                         {"-cf model.json", {"golden", "-cf"}},
                                                         {"-r 0,2,1", {"-r"}},
                                                         {"-r 3,2,1", {"-r"}},
                                                         {"-r 1,4,1", {"-r"}},
                                                         {"-r 1,3,0", {"-r"}},
                                                         {"-r 1,3,3", {"-r"}},
                                                         {"-r 1,3", {"-r"}},
                                                         {"-r -1,3,1", {"-r"}},
                                                         {"-r ,, -s 1", {"-r", "-s"}},
                                                         {"-s 4,5", {"-s"}},
                                                         {"-s 1,,2", {"-s"}},
                                                         {"-op op1 -r ,,", {"-r"}},
                                                         {"-op op1 -s 1", {"-s"}},
                                                         {"-op op1 -map", {"-map"}},
                                                         {"-op op1 -o 0 -i 0", {"-i", "-o"}},
                                                         {"-op op1 -n 0", {"-n"}},
                                                         {"-op op1 -n 10001", {"-n"}},
                                                         {"-op op1 -ml 9999", {"-ml"}},
                                                         {"-op op1 -ml 1000001", {"-ml"}},
                                                         {"-op op1 -f .", {"-op", "-f"}},
                                                         {"-o 0", {"-op"}},
                                                         {"-i 0", {"-op"}},
                                                         {"-n 5", {"-op"}},
                                                         {"-ml 10000", {"-op"}},
                                                         {"--ignore_single_op_result", {"-op"}},
                                                         {"--pairs model.json", {"--pairs"}},
                                                         {"--report model.json", {"model.json", "input"}},
                                                         {"--junit golden", {"golden", "folder"}},
                                                         {"--junit a --report a", {"--junit", "--report"}},
                                                         {"-out model.json", {"model.json", "-out"}}};
  for (const auto& [options, texts] : cases) {
    compare_network(options);
    EXPECT_TRUE(refused(texts)) << options;
  }
}

TEST_F(Compare, RefusesUnusableInputByPath) {
  write_chain({0});
  scratch.make_folder("empty");
  write_output("both/Relu.op1", off_by(0));
  write_npy("both/op1.0.1.npy", off_by(0));
  write_npy("strange/other.npy", off_by(0));
  scratch.write("cut.json", R"({"graph": [)");
  scratch.write("other.json", "{}");
  scratch.write("torch/dump.json", "{}");
  write_npy("above/inner/op1.npy", off_by(0));
  const std::vector<std::pair<std::string, Texts>> cases{
      {"-g golden", {"-m"}},
      {"-m npu -g golden", {"-f"}},
      {"-m npu -g npu -f model.json", {"-cf"}},
      {"-m npu -g npu -cf model.json", {"-f"}},
      {"-m npu -g golden -q model.json", {"-f"}},
      {"-m npu -g npu -r 1,1,1", {"-r"}},
      {"-m npu -g npu -s 1", {"-s"}},
      {"-m npu -g npu -map", {"-map"}},
      {"-m golden -g npu", {"npu"}},
      {"-m golden -g npu -f model.json", {"did you mean -m npu -g golden?"}},
      {"-m npu -g model.json", {"npu", "model.json"}},
      {"-m missing -g golden -f model.json", {"missing"}},
      {"-m npu -g missing -f model.json", {"missing"}},
      {"-m empty -g golden -f model.json", {"empty:"}},
      {"-m npu -g empty -f model.json", {"empty:"}},
      {"-m npu -g above -f model.json", {"did you mean -g above/inner?"}},
      {"-m torch -g torch", {"torch:", "-tp"}},
      {"-m both -g golden -f model.json", {"both:"}},
      {"-m npu -g golden -f missing.json", {"missing.json"}},
      {"-m npu -g golden -f cut.json", {"cut.json"}},
      {"-m npu -g golden -f other.json", {"other.json", "graph"}},
      {"-m npu -g strange -f model.json",
       {"npu: nothing was compared", "golden missing", "op1", "Relu.op1", "other.npy"}}};
  for (const auto& [line, texts] : cases) {
    compare(line);
    EXPECT_TRUE(refused(texts)) << line;
  }
}

TEST_F(Compare, SaysWhatToPassForAPathAtTheWrongLevel) {
  write_chain({0}, "run/2024/0/model/1/0");
  write_chain({0});
  write_npy("plain/inner/op1.npy", off_by(0));
  scratch.write("graphs/inner/model.json", scratch.read("model.json"));
  scratch.write("ci/gate.yaml", "fail_on: [divergence]");
  scratch.write("ci/kept.csv", "op1.npy,op1.npy\n");
  scratch.write("scripts/mine/algorithm/alg_Own.py", "");
  scratch.make_folder("npu/logs");
  scratch.make_folder("golden/logs");
  const std::string network = "-m npu -g golden -f model.json ";
  const std::vector<std::pair<std::string, Texts>> cases{
      {"-m npu/logs -g golden -f model.json", {"it is empty", "did you mean -m npu?"}},
      {"-m npu -g golden/logs -f model.json", {"did you mean -g golden?"}},
      {"-m npu -g . -f model.json", {"it has ci/", "did you mean -g ./golden?"}},
      {"-m npu -g golden/op1.0.1700000000000000.npy -f model.json", {"two folders: -m npu -g golden"}},
      {"-m plain -g golden", {"it has inner/", "did you mean -m plain/inner?"}},
      {"-m golden -g plain", {"did you mean -g plain/inner?"}},
      {"-m plain -g plain/inner --pairs ci/kept.csv", {"such as op1.npy", "did you mean -m plain/inner?"}},
      {"-m run -g golden -f graphs/inner", {"did you mean -m run/2024,"}},
      {"-m run/2024/0 -g golden -f graphs/inner", {"did you mean -m run/2024,"}},
      {"-m run/2024 -g golden -f graphs", {"did you mean -f graphs/inner?"}},
      {"-m npu -g golden -f graphs", {"did you mean -f graphs/inner/model.json?"}},
      {network + "-q graphs", {"did you mean -q graphs/inner/model.json?"}},
      {network + "--gate ci", {"did you mean --gate ci/gate.yaml?"}},
      {network + "--baseline ci", {"did you mean --baseline ci/kept.csv?"}},
      {network + "-c scripts", {"did you mean -c scripts/mine?"}},
      {network + "-c scripts/mine/algorithm", {"did you mean -c scripts/mine?"}},
      {network + "-c scripts/mine/algorithm/alg_Own.py", {"did you mean -c scripts/mine?"}}};
  for (const auto& [line, texts] : cases) {
    compare(line);
    EXPECT_TRUE(refused(texts)) << line;
  }
}

TEST_F(Compare, SaysWhatToPassInPlaceOfOneDump) {
  const std::string dump = write_dump("npu/Relu.op1", {.outputs = {off_by(0)}});
  compare("", {"-m", dump, "-g", dump});
  EXPECT_TRUE(refused({"`compare -m npu -g npu -op op1`"}));
  compare("", {"-m", dump});
  EXPECT_TRUE(refused({"scan its folder with -m npu,"}));
}

TEST_F(Compare, TriesThePlacesOfItsResultsBeforeItCompares) {
  write_chain({0});
  for (const char* options : {"--junit model.json/a/junit.xml", "--report model.json/page.html",
                              "--junit out/junit.xml -out model.json/out"}) {
    compare_network(options, {"--verbose"});
    EXPECT_TRUE(refused({"model.json"})) << options;
    EXPECT_THAT(last.err, Not(HasSubstr("comparing"))) << options;
  }
}

TEST_F(Compare, LeavesNoResultWhenAnotherCannotBeWritten) {
  write_chain({0});
  const std::string too_long = "out/" + std::string(300, 'n');
  compare_network("-advisor --report out/page.html --junit " + too_long);
  EXPECT_TRUE(refused({too_long}));
  compare("-m npu --junit " + too_long);
  EXPECT_TRUE(refused({too_long}));
}

TEST_F(Compare, TakesEverySpellingOfItsOptions) {
  write_chain({0, 0.5});
  for (const char* line :
       {"--my_dump_path npu --golden_dump_path golden --fusion_rule_file model.json --output o --version 2",
        "-m=npu -g=golden -f=model.json -out=o --algorithm=0 --algorithm_options 0:a=1 --max_cmp_size=0",
        "-m offline_data -tp npu -gp golden -fr model.json -o o",
        "--target_path npu --golden_path golden -f model.json --output_path o --mode offline_data",
        "-m offline_data -tp npu -gp golden -fr model.json -qfr model.json -o o --tolerance 0.1"}) {
    ASSERT_EQ(run(line, {"--json"}), 0) << line << last;
    EXPECT_EQ(summary()["first_divergence"], "op2") << line;
    EXPECT_THAT(file(), StartsWith("o/result_")) << line;
  }
  ASSERT_EQ(run("-m offline_data -tp npu -gp npu -fr model.json -cfr model.json --json"), 0) << last;
  EXPECT_THAT(file(), StartsWith("./output/result_"));
  ASSERT_EQ(run("-m npu -g npu --json"), 0) << last;
  EXPECT_THAT(file(), StartsWith("./result_"));
}

TEST_F(Compare, HelpShowsOptionsAsTypedAndRecommendsTheSharperGates) {
  ASSERT_EQ(run("--help"), 0) << last;
  for (const char* text :
       {"  -overflow_detection", "-cf, --close_fusion_rule_file", "use --baseline", "Examples:"}) {
    EXPECT_THAT(last.out, HasSubstr(text));
  }
}

TEST_F(Compare, LogsAsMuchAsAskedAndNeverToStdout) {
  write_chain({0});
  ASSERT_EQ(compare_network("-alg 0,Nope"), 0) << last;
  EXPECT_THAT(last.err, MatchesRegex("warning: [^\n]*Nope\n"));
  compare_network("-alg 0,Nope --quiet");
  EXPECT_THAT(last.err, IsEmpty());
  compare_network("--verbose");
  EXPECT_THAT(last.err, HasSubstr("debug: "));
  EXPECT_EQ(summary()["compared"], 1);
}

}  // namespace
}  // namespace ascendtool::test
