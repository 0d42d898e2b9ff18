#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "accuracy/convert/op_debug_files.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json inspected(const Scratch& scratch, const std::string& arguments, int status = 0) {
  const Finished run = run_tool(scratch, words("inspect --json " + arguments));
  EXPECT_EQ(run.status, status) << run;
  return json::parse(run.out).at("inspected");
}

TEST(InspectCommand, LeavesOutPaddingWhereTheHeaderAllows) {
  const Scratch scratch;
  const Tensor unknown{
      {0, 3, INFINITY, NAN, -6, NAN, 7, NAN}, Shape{1, 1, 1, 2, 4}, ElementType::kFloat16, Format::kNC1HWC0};
  Tensor known = unknown;
  known.original_shape = {1, 3, 1, 2};
  scratch.write("Op.a.1.2.3", dump_bytes({.inputs = {known}, .outputs = {unknown}, .workspaces = {"work"}}));
  const json file = inspected(scratch, "Op.a.1.2.3").at(0);
  EXPECT_EQ(file["tensors"][0], json::parse(R"({"name": "input:0", "type": "float16", "layout": "NC1HWC0",
      "shape": [1, 1, 1, 2, 4], "original_shape": [1, 3, 1, 2], "may_count_padding": false, "note": null,
      "values": {"count": 6, "min": -6, "max": 7, "mean": 1, "nan": 1, "inf": 1, "zero": 1}})"));
  EXPECT_EQ(file["tensors"][1]["values"]["nan"], 3);
  EXPECT_EQ(file["workspace_sizes"], json{4});
  const std::string table = run_tool(scratch, words("inspect Op.a.1.2.3")).out;
  EXPECT_THAT(table, testing::ContainsRegex("input:0 +float16 +NC1HWC0 .* -6 +7 +1 +1 +1 +1\n"));
  EXPECT_THAT(table, HasSubstr("output:0: counted as stored"));
}

TEST(InspectCommand, TellsFilesByTheirContent) {
  const Scratch scratch;
  scratch.write("array.pt", npy_bytes({{NAN}}));
  scratch.write("tensor", scratch.read(source_path("tests/accuracy/dump/torch_files/bfloat16.pt")));
  scratch.write("old.npy", dump_bytes({.outputs = {{{4, 5}}}, .version = 1}));
  const json files = inspected(scratch, "array.pt tensor old.npy -v 1");
  EXPECT_EQ(files[0]["kind"], "npy");
  EXPECT_EQ(files[0]["tensors"][0]["values"]["min"], nullptr);
  EXPECT_EQ(files[1]["tensors"][0]["type"], "bfloat16");
  EXPECT_EQ(files[2]["tensors"][0]["values"]["mean"], 4.5);
}

TEST(InspectCommand, SearchesFoldersInOrderOfTime) {
  const Scratch scratch;
  scratch.write("d/0/Opdebug.Node_OpDebug.0.1.10", op_debug_dump(old_overflow_record(5, 2, 32)));
  scratch.write("d/0/123", dump_bytes({.outputs = {{{1}}}}));
  scratch.write("d/0/mapping.csv", "123,Relu.long.1.2.9\n");
  const json files = inspected(scratch, "d");
  ASSERT_EQ(files.size(), 2);
  EXPECT_EQ(files[0]["operator"], "long");
  EXPECT_EQ(files[1]["units"][2],
            json::parse(R"({"unit": "AI Core", "task": 5, "stream": 2, "status": [32]})"));
}

TEST(InspectCommand, LosesOnlyWhatIsDamaged) {
  const Scratch scratch;
  scratch.write("d/Op.cut.1.2.4", "short");
  const Finished nothing = run_tool(scratch, words("inspect d missing"));
  EXPECT_EQ(nothing.status, 2) << nothing;
  EXPECT_THAT(nothing.err, testing::AllOf(HasSubstr("Op.cut.1.2.4: is too short"), HasSubstr("missing")));
  scratch.write("d/Op.thin.1.2.5", dump_bytes({.outputs = {{{1}, Shape{9}}, {{2}}}}));
  const json tensors = inspected(scratch, "d", 3).at(0).at("tensors");
  EXPECT_EQ(tensors[0]["values"], nullptr);
  EXPECT_EQ(tensors[1]["values"]["max"], 2);
}

}  // namespace
}  // namespace ascendtool::test
