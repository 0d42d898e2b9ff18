#include <gmock/gmock.h>

#include "accuracy/convert/op_debug_files.h"
#include "accuracy/dump/plain_files.h"
#include "support/process.h"
#include "support/tensor_files.h"
#include "tensor/range_reader.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

/// Three channels at two positions, in blocks of four channels: 1 to 6 in NCHW, with 9 for padding.
Tensor blocked() {
  return {
      {1, 3, 5, 9, 2, 4, 6, 9}, Shape{1, 1, 1, 2, 4}, ElementType::kFloat32, Format::kNC1HWC0, {1, 3, 1, 2}};
}

class ConvertCommand : public testing::Test {
 protected:
  ConvertCommand() {
    scratch.write("d/Op.a_b.1.2.3", dump_bytes({.inputs = {{{7, 8}}},
                                                .outputs = {blocked()},
                                                .buffers = {"L1"},
                                                .workspaces = {"work"},
                                                .name = "a/b"}));
  }

  Finished convert(const std::string& options, int status = 0) const {
    Finished run = run_tool(scratch, words("convert " + options));
    EXPECT_EQ(run.status, status) << run;
    return run;
  }

  Scratch scratch;
};

TEST_F(ConvertCommand, RefusesAShapeThatOnlyHasTheRightCount) {
  EXPECT_THAT(convert("-d d/Op.a_b.1.2.3 -out o -f NCHW -o 0 -s 1,3,2,1", 2).err,
              HasSubstr("does not hold -s [1,3,2,1]"));
}

TEST_F(ConvertCommand, WarnsOfPaddingThatItCannotRemove) {
  Tensor dynamic = blocked();
  dynamic.original_shape = {-1, 3, 1, 2};
  scratch.write("d/Op.a_b.1.2.3", dump_bytes({.outputs = {dynamic}}));
  EXPECT_THAT(convert("-d d -out o -f NCHW").err, HasSubstr("padding stays in"));
  EXPECT_THAT(scratch.list("o"), ElementsAre("Op.a_b.1.2.3.output.0.1x4x1x2.npy"));
}

TEST_F(ConvertCommand, NeverLetsOneResultReplaceAnother) {
  scratch.write("d/Op.c_b.1.2.3", dump_bytes({.inputs = {{{5, 6}}}, .name = "c/b"}));
  EXPECT_THAT(convert("-d d -out o -t msnpy --jobs 1", 3).err, HasSubstr("has the name of another dump's"));
}

TEST_F(ConvertCommand, LeavesSomeoneElsesMappingCsvAlone) {
  const std::string name = "Op." + std::string(240, 'x') + ".1.2.3";
  scratch.write("long/" + name, dump_bytes({.outputs = {{{1}}}}));
  scratch.write("o/mapping.csv", "name;id\nfoo;1\nfoo;2\n");
  EXPECT_THAT(convert("-d long -out o", 2).err, HasSubstr("no list of long file names"));
  EXPECT_EQ(scratch.read("o/mapping.csv"), "name;id\nfoo;1\nfoo;2\n");
}

TEST_F(ConvertCommand, KnowsAnArrayFromADump) {
  scratch.write("a.npy", npy_bytes({{1, 2}}));
  EXPECT_THAT(convert("-d a.npy -out o", 2).err, HasSubstr("is an npy file"));
}

TEST_F(ConvertCommand, WritesTensorsAsStoredWithBuffersAndWorkspaces) {
  scratch.write("d/notes.txt", "no dump at all");
  EXPECT_THAT(convert("-d d -out o --json").out, HasSubstr("\"converted\": 1"));
  EXPECT_THAT(scratch.list("o"), ElementsAre("Op.a_b.1.2.3.input.0.npy", "Op.a_b.1.2.3.l1buffer.0.bin",
                                             "Op.a_b.1.2.3.output.0.npy", "Op.a_b.1.2.3.space.0.bin"));
  EXPECT_THAT(scratch.read("o/Op.a_b.1.2.3.output.0.npy"),
              testing::AllOf(HasSubstr("(1, 1, 1, 2, 4)"), EndsWith(raw_bytes(blocked()))));
  EXPECT_EQ(scratch.read("o/Op.a_b.1.2.3.l1buffer.0.bin"), "L1");
  EXPECT_EQ(scratch.read("o/Op.a_b.1.2.3.space.0.bin"), "work");
}

TEST_F(ConvertCommand, FindsTheOneDumpFolderBelowAPath) {
  scratch.write("run/0/m/1/0/Op.a.1.2.3", dump_bytes({.outputs = {{{4}}}}));
  EXPECT_THAT(convert("-d run -out o").err, HasSubstr("using the dumps in run/0/m/1/0"));
  EXPECT_THAT(scratch.list("o"), ElementsAre("Op.a.1.2.3.output.0.npy"));
  scratch.write("run/1/m/1/0/Op.a.1.2.4", dump_bytes({.outputs = {{{5}}}}));
  EXPECT_THAT(convert("-d run -out o", 2).err, HasSubstr("pass one: -d run/0/m/1/0 or -d run/1/m/1/0"));
  scratch.make_folder("d/logs");
  EXPECT_THAT(convert("-d d/logs -out o", 2).err, HasSubstr("did you mean -d d?"));
}

TEST_F(ConvertCommand, NamesEachTypeOfFile) {
  for (const char* const type : {"bin", "msnpy", "pt"}) convert(std::string("-d d -out o -t ") + type);
  EXPECT_EQ(scratch.read("o/Op.a_b.1.2.3.output.0.8.float32.NC1HWC0.bin"), raw_bytes(blocked()));
  EXPECT_THAT(scratch.read("o/Op.b.1.2.3.output.0.NC1HWC0.npy"), EndsWith(raw_bytes(blocked())));
  EXPECT_EQ(read_whole(dump::read_plain_tensor(scratch.path("o/Op.a_b.1.2.3.input.0.pt")).view),
            raw_bytes({{7, 8}}));
}

TEST_F(ConvertCommand, ChangesTheLayoutOfTheChosenTensor) {
  convert("-d d/Op.a_b.1.2.3 -out o -f NCHW -o 0");
  convert("-d d/Op.a_b.1.2.3 -out o -f NHWC -o 0 -s 1,1,2,2 -t bin");
  convert("-d d/Op.a_b.1.2.3 -out o -f ND -i 0");
  EXPECT_THAT(scratch.read("o/Op.a_b.1.2.3.output.0.1x3x1x2.npy"), EndsWith(raw_bytes({{1, 2, 3, 4, 5, 6}})));
  EXPECT_EQ(scratch.read("o/Op.a_b.1.2.3.output.0.1_1_2_2.float32.NHWC.bin"), raw_bytes({{1, 3, 2, 4}}));
  EXPECT_THAT(scratch.read("o/Op.a_b.1.2.3.input.0.2.npy"), EndsWith(raw_bytes({{7, 8}})));
  EXPECT_EQ(scratch.list("o").size(), 3);
}

TEST_F(ConvertCommand, IgnoresTheChoiceOfATensorForAFolder) {
  EXPECT_THAT(convert("-d d -out o -f NCHW -o 0").err, HasSubstr("ignored"));
  EXPECT_EQ(scratch.list("o").size(), 2);
}

TEST_F(ConvertCommand, RunsTheUsersConverter) {
  scratch.write("c/format_convert/convert_NC1HWC0_to_NC.py",
                "def convert(shape_from, shape_to, array):\n    return array[:2].reshape(1, 2)\n");
  convert("-d d/Op.a_b.1.2.3 -out o -f NC -o 0 -c c");
  EXPECT_THAT(scratch.read("o/Op.a_b.1.2.3.output.0.1x2.npy"), EndsWith(raw_bytes({{1, 3}})));
}

TEST_F(ConvertCommand, ReadsAListAndVersionOne) {
  scratch.write("old", dump_bytes({.outputs = {{{4, 5}}}, .version = 1}));
  convert("-d old,d/Op.a_b.1.2.3 -out o -v 1");
  EXPECT_THAT(scratch.read("o/old.output.0.npy"), EndsWith(raw_bytes({{4, 5}})));
  EXPECT_EQ(scratch.list("o").size(), 5);
}

TEST_F(ConvertCommand, GivesAShardTheExtentOfItsThread) {
  const std::string cut = R"({"threadMode": 1, "slice_instance_num": 2, "output_tensor_slice": )"
                          R"([[[{"lower": 0, "higher": 3}]], [[{"lower": 3, "higher": 5}]]]})";
  scratch.write("Op.s.1.2.3.4.0.1.0",
                dump_bytes({.outputs = {{{4, 5}, Shape{5}}}, .attributes = {{"cut", cut}}}));
  convert("-d Op.s.1.2.3.4.0.1.0 -out o");
  EXPECT_THAT(scratch.read("o/Op.s.1.2.3.4.0.1.0.output.0.npy"), HasSubstr("(2,)"));
}

TEST_F(ConvertCommand, WritesEmptyScalarAndOpaqueTensors) {
  scratch.write("x", dump_bytes({.outputs = {{{}, Shape{2, 0}},
                                             {{3}, Shape{}},
                                             {.shape = Shape{1}, .type_code = 13, .bytes = "text"}}}));
  convert("-d x -out o");
  EXPECT_THAT(scratch.read("o/x.output.0.npy"), HasSubstr("(2, 0)"));
  EXPECT_THAT(scratch.read("o/x.output.1.npy"), HasSubstr("(1,)"));
  EXPECT_EQ(scratch.read("o/x.output.2.1.STRING.ND.bin"), "text");
}

TEST_F(ConvertCommand, WritesOverflowRecordsAsJson) {
  scratch.write("Opdebug.Node_OpDebug.1.2.3",
                op_debug_dump(new_overflow_record(0, 3, {1, 2, 3, 4, 5, 6, 0xA0, 0xB0, 9, 10})));
  convert("-d Opdebug.Node_OpDebug.1.2.3 -out o");
  std::string record = scratch.read("o/Opdebug.Node_OpDebug.1.2.3.output.0.json");
  std::erase_if(record, [](char c) { return c == ' ' || c == '\n'; });
  EXPECT_EQ(record,
            R"({"magic":"0x5a5a5a5a","version":0,"acc_list":{"valid":1,"acc_type":"SDMA","rsv":0,)"
            R"("data_len":80,"data":{"model_id":1,"stream_id":2,"task_id":3,"task_type":4,"context_id":5,)"
            R"("thread_id":6,"src_addr":"0xa0","dst_addr":"0xb0","channel_id":9,"status":10}}})");
}

TEST_F(ConvertCommand, ListsANameThatIsTooLong) {
  const std::string name = "Op." + std::string(240, 'x') + ".1.2.3";
  scratch.write(name, dump_bytes({.outputs = {{{4}}}}));
  convert("-d " + name + " -out o");
  const std::string short_name = scratch.list("o").front();
  EXPECT_EQ(scratch.read("o/mapping.csv"), short_name + "," + name + ".output.0.npy\n");
  EXPECT_THAT(scratch.read("o/" + short_name), EndsWith(raw_bytes({{4}})));
}

TEST_F(ConvertCommand, LosesOnlyWhatIsDamaged) {
  scratch.write("d/Op.cut.1.2.4", "short");
  scratch.write("d/Op.thin.1.2.5", dump_bytes({.outputs = {{{1}, Shape{9}}, {{2}}}}));
  const Finished run = convert("-d d -out o", 3);
  EXPECT_THAT(run.err, HasSubstr("Op.cut.1.2.4: is too short"));
  EXPECT_THAT(run.err, HasSubstr("Op.thin.1.2.5: output:0: holds 4 bytes"));
  EXPECT_THAT(scratch.read("o/Op.thin.1.2.5.output.1.npy"), EndsWith(raw_bytes({{2}})));
  EXPECT_THAT(scratch.read("o/convert_failed_file_list.txt"),
              testing::MatchesRegex("/.*/Op.cut.1.2.4\n/.*/Op.thin.1.2.5,output:0\n"));
  convert("-d d/Op.a_b.1.2.3 -out o");
  EXPECT_THAT(scratch.list("o"), testing::Not(testing::Contains("convert_failed_file_list.txt")));
}

TEST_F(ConvertCommand, NeverReplacesAnInput) {
  const std::string content = dump_bytes({.outputs = {{{4}}}});
  for (const char* const name : {"x", "x.output.0.npy", "r/123"}) scratch.write(name, content);
  EXPECT_THAT(convert("-d x,x.output.0.npy", 3).err, HasSubstr("would replace the input"));
  EXPECT_EQ(scratch.read("x.output.0.npy"), content);
  scratch.write("r/mapping.csv", "123,Op.long.1.2.3\n");
  EXPECT_THAT(convert("-d r -out r", 2).err, HasSubstr("mapping.csv is an input"));
}

TEST_F(ConvertCommand, WritesNothingIfNothingIsUsable) {
  scratch.write("e/Op.a_b.1.2.3", "short");
  scratch.make_folder("empty");
  for (const auto& [options, cause] : {std::pair{"-d e", "too short"},
                                       {"-d empty", "holds no device dump"},
                                       {"-d missing", "missing"},
                                       {"-d d,e", "have one name"},
                                       {"-d d -o 0", "-o needs -f"},
                                       {"-d d -f NCWH", "-f NCWH"},
                                       {"-d d -t txt", "-t txt"},
                                       {"-d d -f ND -i 0 -o 0", "exclude"},
                                       {"-d d/Op.a_b.1.2.3 -f ND -o 1", "has no output 1"}}) {
    EXPECT_THAT(convert(std::string(options) + " -out o", 2).err, HasSubstr(cause));
    EXPECT_THAT(scratch.list("o"), IsEmpty());
  }
}

}  // namespace
}  // namespace ascendtool::test
