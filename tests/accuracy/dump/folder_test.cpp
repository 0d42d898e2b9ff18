// Which file belongs to which operator.

#include <gmock/gmock.h>

#include <filesystem>

#include "accuracy/dump/dump_directories.h"
#include "accuracy/dump/dump_folder.h"
#include "accuracy/dump/path_hints.h"
#include "accuracy/dump/plain_files.h"
#include "base/io/folder.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool::dump {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

class DumpFolders : public testing::Test {
 protected:
  DumpFolder folder_with(std::initializer_list<const char*> names, ReadOptions options = {}) const {
    for (const char* name : names) scratch.write(name, "");
    return {scratch.path(), options};
  }

  test::Scratch scratch;
};

std::string name_of(const ArrayEntry* entry) {
  return std::string(entry == nullptr ? "none" : file_name_of(entry->path));
}

TEST(FileNames, AStemKeepsColonsAndCommas) { EXPECT_EQ(stem_of("a/b.c d\\e:f,g"), "a_b_c_d_e:f,g"); }

TEST(FileNames, DeviceDumpsHaveThreeForms) {
  EXPECT_THAT(parse_device_name("Add.a.1.9"),
              Optional(FieldsAre("Add", "a", 1, std::nullopt, 9, std::nullopt, std::nullopt)));
  EXPECT_THAT(parse_device_name("Add.a.1.2.9"),
              Optional(FieldsAre("Add", "a", 1, 2, 9, std::nullopt, std::nullopt)));
  EXPECT_THAT(parse_device_name("Add.a.1.2.9.0.5.6.7"),
              Optional(FieldsAre("Add", "a", 1, 2, 9, std::nullopt, std::nullopt)));
  EXPECT_THAT(parse_device_name("Add.a.1.2.9.4.5.6.7"), Optional(FieldsAre("Add", "a", 1, 2, 9, 6, 5)));
  for (const char* name :
       {"", "Add.a.1", "Add.a.x.9", "Add.a.1.2.3.9", "Add.a.1.9.npy", "._Add.1.9", "Add..1.9"}) {
    EXPECT_FALSE(parse_device_name(name)) << name;
  }
}

TEST(FileNames, HostArraysAreSplitFromTheRight) {
  for (const char* name : {"a.0.b.1.9.npy", "a.0.b.1.9.pb", "a.0.b.1.9.quant"}) {
    EXPECT_THAT(parse_array_name(name), Optional(FieldsAre("a.0.b", 1, 9))) << name;
  }
  for (const char* name : {"a.npy", "a.1.npy", "1.9.npy", ".1.9.npy", "a.1.9.bin"})
    EXPECT_FALSE(parse_array_name(name)) << name;
}

TEST(FileNames, MarksOfCutsNeedTheirNumbers) {
  EXPECT_THAT(remove_slice_marks("a_lxslice1b_lxslice_lxslice20"),
              FieldsAre("ab_lxslice", ElementsAre(1, 20)));
  EXPECT_EQ(remove_subgraph_prefix("a_sgt_graph_1_b_sgt_graph_22_c_sgt_graph_d"), "c_sgt_graph_d");
}

TEST_F(DumpFolders, TheNumericallyLatestDumpCounts) {
  const DumpFolder folder =
      folder_with({"A.a_b.1.2.99", "B.a_b.1.2.100", "C.c.1.5", "notes.txt", "input.npy"});
  EXPECT_THAT(folder.dumps(), ElementsAre(Field(&DumpEntry::stem, "c"), Field(&DumpEntry::type, "B")));
  EXPECT_EQ(folder.find_dump("a/b"), &folder.dumps()[1]);
  EXPECT_FALSE(folder.has_arrays());
  EXPECT_THAT(test::error_of([&] { folder_with({"a.0.1.npy"}); }), HasSubstr("both"));
}

TEST_F(DumpFolders, AnArrayIsTheFirstOfFourNames) {
  for (const char* name :
       {"a_b_output_0.npy", "a_b_output_0.0.1.npy", "a.b.npy", "a_b.0.99.npy", "a.b.0.100.npy"}) {
    EXPECT_EQ(name_of(folder_with({name}).find_array("a/b", 0)), name);
  }
  EXPECT_EQ(name_of(folder_with({}).find_array("a/b", 1)), "none");
  EXPECT_EQ(name_of(folder_with({"a_b_output_1.npy"}).find_array("a/b", 1)), "a_b_output_1.npy");
  EXPECT_EQ(name_of(folder_with({"features.0.1.npy"}).find_array("features.0.1", 0)), "features.0.1.npy");
}

TEST_F(DumpFolders, LongNamesComeFromTheList) {
  EXPECT_THAT(folder_with({"12.npy", "34.npy"}).nameless_files(), IsEmpty());
  scratch.write("mapping.csv",
                "\xEF\xBB\xBF"
                "12.npy,long,name.1.5.npy\r\n");
  EXPECT_EQ(name_of(folder_with({}).find_array("long,name", 1)), "12.npy");
  EXPECT_THAT(folder_with({}).nameless_files(), ElementsAre("34.npy"));
}

TEST_F(DumpFolders, ShardsAreTheLatestOfEachThreadInNumericOrder) {
  const DumpFolder folder =
      folder_with({"A.g_sgt_graph_0_a.1.2.5.4.0.10.0", "A.g_sgt_graph_0_a.1.2.6.4.0.9.0",
                   "A.g_sgt_graph_0_a.1.2.4.4.0.9.0"});
  ASSERT_NE(folder.find_dump("a"), nullptr);
  EXPECT_THAT(folder.find_dump("a")->paths, ElementsAre(EndsWith("6.4.0.9.0"), EndsWith("5.4.0.10.0")));
  EXPECT_EQ(folder_with({}, {.keep_slices = true}).find_dump("a"), nullptr);
}

TEST_F(DumpFolders, LeavesAreFoundAtAnyDepthButNotThroughLinks) {
  folder_with({"t/0/m/1/10/A.a.1.2", "t/0/m/1/9/A.a.1.2", "t/0/m/1/8/a.0.1.npy"});
  std::filesystem::create_directory_symlink(scratch.path("t"), scratch.path("link"));
  const std::vector<DumpDirectory> directories = find_dump_directories(scratch.path());
  EXPECT_THAT(directories, ElementsAre(FieldsAre(scratch.path("t/0/m/1/9"), 5, "0", "m", "1", "9"),
                                       Field(&DumpDirectory::step, "10")));
  EXPECT_EQ(choose_directory("", directories, {.device = 0, .step = 10}).step, "10");
}

TEST(PathHints, AParentIsWrittenAsItsPathIs) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a/b", "a"},          {"a//b/", "a"}, {"a", "."}, {".", "./.."},
      {"../..", "../../.."}, {"/a", "/"},    {"/", "/"}};
  for (const auto& [path, parent] : cases) EXPECT_EQ(parent_of(path), parent) << path;
}

TEST(PathHints, OfferAFewDistinctChoices) {
  using Paths = std::vector<std::string>;
  EXPECT_EQ(choices_for("-g", Paths{"a", "a", "b"}), "-g a or -g b");
  EXPECT_EQ(choices_for("-g", Paths{"a", "b", "c", "d"}), "-g a or -g b or -g c or another");
}

TEST(PlainKeys, LoseOnlyATimestampOfTenDigits) {
  const std::vector<std::pair<std::string, std::string>> cases{{"a.123456789.npy", "a.123456789"},
                                                               {"a.1234567890.pt", "a"},
                                                               {"a.0.1234567890.bin", "a"},
                                                               {"a.1.1234567890.npy", "a.1"},
                                                               {"layers.0.npy", "layers.0"}};
  for (const auto& [name, key] : cases) EXPECT_EQ(describe_plain_file(name).key, key);
}

TEST(PlainKeys, ChooseAndOrderTheFiles) {
  const auto listed = [](const std::vector<std::string>& names) {
    std::vector<std::string> chosen;
    for (const PlainFile& file : list_plain_files(names).files) chosen.push_back(file.name);
    return chosen;
  };
  EXPECT_THAT(listed({"l10.bin", "l10.pt", "l9.bin", "l9.npy", "l9.pt", "l1.txt"}),
              ElementsAre("l9.npy", "l10.pt"));
  EXPECT_THAT(listed({"a.10000000000.bin", "a.9999999999.npy", "b.2000000000.npy"}),
              ElementsAre("b.2000000000.npy", "a.10000000000.bin"));
  EXPECT_THAT(listed({"a.3000000000.npy", "b.2000000000.npy", "c.npy"}),
              ElementsAre("a.3000000000.npy", "b.2000000000.npy", "c.npy"));
}

}  // namespace
}  // namespace ascendtool::dump
