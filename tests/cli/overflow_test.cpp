#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>

#include "accuracy/convert/op_debug_files.h"
#include "support/process.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;

class OverflowCommand : public testing::Test {
 protected:
  void write_operator(const std::string& file, const std::string& name) const {
    scratch.write(file, dump_bytes({.inputs = {{{1, 2}}}, .outputs = {{{-3, INFINITY}}}, .name = name}));
  }

  Finished overflow(const std::string& options, int status = 0) const {
    Finished run = run_tool(scratch, words("overflow -d d -out o " + options));
    EXPECT_EQ(run.status, status) << run;
    return run;
  }

  std::string summary() const { return scratch.read("o/" + scratch.list("o").back()); }

  Scratch scratch;
};

TEST_F(OverflowCommand, ExplainsTheEarliestOldRecord) {
  scratch.write("d/0/Opdebug.Node_OpDebug.0.1.1000", op_debug_dump(old_overflow_record(6, 2, 8)));
  scratch.write("d/0/Opdebug.Node_OpDebug.0.1.900", op_debug_dump(old_overflow_record(5, 2, 32)));
  write_operator("d/0/Mul.a_mul.5.2.890", "a/mul");
  write_operator("d/0/Mul.earlier_step.5.2.100", "earlier step");
  write_operator("d/0/Mul.other_stream.5.3.900", "other stream");
  write_operator("d/1/Mul.other_device.5.2.900", "other device");
  EXPECT_THAT(overflow("--quiet").out, testing::StartsWith("The first overflow is in a/mul (Mul)."));
  EXPECT_EQ(summary(), std::string(49, '=') + "[1]" + std::string(50, '=') + R"(
[Mul] a/mul
 [AI Core][TaskId:5][StreamId:2][Status:32]
 [timestamp:900]
 Mul.a_mul.5.2.890.input.0.npy
 -[Format: ND] [Shape: (2,)] [Dtype: float32] [Max: 2] [Min: 1] [Mean: 1.5]
 Mul.a_mul.5.2.890.output.0.npy
 -[Format: ND] [Shape: (2,)] [Dtype: float32] [Max: inf] [Min: -3] [Mean: inf]
)");
  EXPECT_THAT(scratch.read("o/Mul.a_mul.5.2.890.input.0.npy"), testing::EndsWith(raw_bytes({{1, 2}})));
  EXPECT_THAT(scratch.read("o/Opdebug.Node_OpDebug.0.1.900.output.0.json"),
              testing::AllOf(HasSubstr(R"("pc_start": "0xabc")"), HasSubstr(R"("block_idx": 7)")));
}

TEST_F(OverflowCommand, KeepsApartTheFilesOfDevicesThatHaveTheSameNames) {
  for (const int device : {0, 1}) {
    const std::string folder = "d/" + std::to_string(device);
    scratch.write(folder + "/Opdebug.Node_OpDebug.0.1.900", op_debug_dump(old_overflow_record(5, 2, 32)));
    scratch.write(folder + "/Mul.m.5.2.890", dump_bytes({.outputs = {{{10.0 + device}}}}));
  }
  overflow("-n 2");
  EXPECT_THAT(scratch.read("o/Mul.m.5.2.890.output.0.npy"), testing::EndsWith(raw_bytes({{10}})));
  EXPECT_THAT(scratch.read("o/overflow_2/Mul.m.5.2.890.output.0.npy"), testing::EndsWith(raw_bytes({{11}})));
  EXPECT_THAT(summary(), HasSubstr("\n overflow_2/Mul.m.5.2.890.output.0.npy\n"));
}

TEST_F(OverflowCommand, AsksForTheFolderOfAFile) {
  scratch.write("d/Opdebug.Node_OpDebug.0.1.900", op_debug_dump(old_overflow_record(5, 2, 32)));
  EXPECT_THAT(overflow("-d d/Opdebug.Node_OpDebug.0.1.900", 2).err, HasSubstr("pass its folder: -d d\n"));
}

TEST_F(OverflowCommand, SearchesThroughLinksButNotInCircles) {
  scratch.write("elsewhere/Opdebug.Node_OpDebug.0.1.900", op_debug_dump(old_overflow_record(5, 2, 32)));
  write_operator("elsewhere/Mul.a_mul.5.2.890", "a/mul");
  std::filesystem::create_directory_symlink(scratch.path("elsewhere"), scratch.make_folder("d") + "/0");
  std::filesystem::create_directory_symlink(scratch.path("d"), scratch.path("elsewhere/back"));
  EXPECT_THAT(overflow("").out, testing::StartsWith("The first overflow is in a/mul (Mul)."));
}

TEST_F(OverflowCommand, KeepsTheFailuresOfAnEarlierConvert) {
  scratch.write("d/Opdebug.Node_OpDebug.0.1.900", op_debug_dump(old_overflow_record(5, 2, 32)));
  scratch.write("o/convert_failed_file_list.txt", "earlier");
  overflow("");
  EXPECT_EQ(scratch.read("o/convert_failed_file_list.txt"), "earlier");
}

TEST_F(OverflowCommand, FindsTheShardOfANewRecordAndShowsOneWithoutADump) {
  scratch.write("d/Opdebug.Node_OpDebug.0.1.10",
                op_debug_dump(new_overflow_record(1, 1, {1, 2, 5, 0, 3, 1, 0, 0, 0, 0, 0, 4, 0, 0})));
  scratch.write("d/Opdebug.Node_OpDebug.0.1.20",
                op_debug_dump(new_overflow_record(0, 2, {1, 2, 6, 0, 0, 0, 0, 16})));
  write_operator("d/Add.s.5.2.10.4.3.0.0", "thread 0");
  write_operator("d/Add.s.5.2.11.4.3.1.0", "thread 1");
  const Finished run = overflow("-n 5 --json");
  EXPECT_THAT(run.out, HasSubstr(R"("first_overflow": "thread 1")"));
  EXPECT_THAT(run.err, HasSubstr("no dump of its task"));
  EXPECT_THAT(summary(), HasSubstr(" [AIV][TaskId:5][StreamId:2][Status:[0, 4, 0, 0]]\n"));
  EXPECT_THAT(summary(),
              testing::EndsWith("=\n [AICPU][TaskId:6][StreamId:2][Status:16]\n [timestamp:20]\n"));
}

TEST_F(OverflowCommand, PassesOverDamagedRecords) {
  scratch.write("d/Opdebug.Node_OpDebug.0.1.1", op_debug_dump(new_overflow_record(0, 0, {1, 2})));
  scratch.write("d/Opdebug.Node_OpDebug.0.1.2", op_debug_dump(new_overflow_record(0, 9, {1, 2})));
  scratch.write("d/Opdebug.Node_OpDebug.0.1.3", op_debug_dump(old_overflow_record(5, 2, 0)));
  EXPECT_THAT(overflow("-n 1", 2).err, testing::AllOf(HasSubstr("too short"), HasSubstr("unknown unit 9"),
                                                      HasSubstr("no status is set")));
  EXPECT_THAT(scratch.list("o"), testing::IsEmpty());
  scratch.write("d/Opdebug.Node_OpDebug.0.1.4", op_debug_dump(old_overflow_record(5, 2, 1)));
  scratch.write("d/Mul.cut.5.2.4", "short");
  EXPECT_THAT(overflow("-n 1", 3).err, HasSubstr("Mul.cut.5.2.4"));
  EXPECT_THAT(summary(), HasSubstr("[timestamp:4]"));
}

TEST_F(OverflowCommand, SaysThatThereIsNoRecord) {
  write_operator("d/Mul.m.5.2.890", "m");
  EXPECT_THAT(overflow("-n 1").out, HasSubstr("No overflow record"));
  EXPECT_THAT(scratch.list("o"), testing::IsEmpty());
}

}  // namespace
}  // namespace ascendtool::test
