// Stores and other copies of the input are no more open than that input.

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <set>

#include "accuracy/convert/op_debug_files.h"
#include "profile/profile_fixture.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class Permissions : public ProfileTest {
 protected:
  static constexpr gid_t kOtherGroup = 4242;
  static constexpr const char* kTraceOfRank = "in/r1_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json";

  Permissions() {
    write_rank(0);
    write_rank(1);
    for (const char* name : {"d/Op.a.1.2.3", "d/Op.b.2.2.4"})
      scratch.write(name, dump_bytes({.outputs = {{{7, 8}}}}));
  }
  ~Permissions() override { ::umask(umask_before_); }

  void set_mode(std::string_view name, int mode) const {
    fs::permissions(scratch.path(name), static_cast<fs::perms>(mode));
  }
  /// Only root can do this.
  bool set_group(std::string_view name, gid_t group) const {
    return ::chown(scratch.path(name).c_str(), ::geteuid(), group) == 0;
  }

  /// Returns such as "640", or "640 of 4242" if the group is not ours.
  std::string mode_of(const std::string& name) const {
    struct stat status{};
    ::stat(scratch.path(name).c_str(), &status);
    return fmt::format("{:o}{}", status.st_mode & ACCESSPERMS,
                       status.st_gid == ::getegid() ? "" : fmt::format(" of {}", status.st_gid));
  }
  /// Returns the different modes of a folder and of all in it.
  std::set<std::string> modes_in(const std::string& folder) const {
    std::set<std::string> modes{mode_of(folder)};
    for (const auto& entry : fs::recursive_directory_iterator(scratch.path(folder)))
      modes.insert(mode_of(entry.path()));
    return modes;
  }
  std::set<std::string> modes_of_import(std::string_view path = "in") {
    fs::remove_all(scratch.path("store"));
    imported(path);
    return modes_in("store");
  }

 private:
  mode_t umask_before_ = ::umask(S_IWGRP | S_IWOTH);
};

TEST_F(Permissions, InputThatAllCanReadGivesTheUsualModes) {
  // This folder keeps others away from the input and the output alike.
  set_mode("", 0700);
  ASSERT_EQ(run("profile-import in -o out/store --cluster-output out"), 0) << last;
  ASSERT_EQ(run("convert -d d -out out/npy"), 0) << last;
  EXPECT_THAT(modes_in("out"), ElementsAre("644", "755"));
}

TEST_F(Permissions, OnePrivateFileOrFolderMakesAPrivateStore) {
  for (const auto& [name, mode] :
       {std::pair(kTraceOfRank, 0600), {kTraceOfRank, 0604}, {"in/r1_ascend_pt", 0700}, {"in", 0744}}) {
    set_mode(name, mode);
    EXPECT_THAT(modes_of_import(), ElementsAre("600", "700")) << name;
    set_mode(name, 0755);
  }
}

TEST_F(Permissions, ALinkIsAsOpenAsWhatItLeadsTo) {
  set_mode("in", 0700);
  fs::create_directory_symlink(scratch.path("in/r0_ascend_pt"), scratch.path("linked_ascend_pt"));
  fs::create_symlink(scratch.path(kTraceOfRank), scratch.path("trace_view.json"));
  for (const char* path : {"linked_ascend_pt", "trace_view.json"})
    EXPECT_THAT(modes_of_import(path), ElementsAre("600", "700")) << path;
}

TEST_F(Permissions, TheInputOfAGroupStaysWithThatGroup) {
  set_mode("in", 0750);
  EXPECT_THAT(modes_of_import(), ElementsAre("640", "750"));
  if (!set_group("in", kOtherGroup)) GTEST_SKIP() << "we cannot give a folder to another group";
  EXPECT_THAT(modes_of_import(), ElementsAre("640 of 4242", "750 of 4242"));
  set_mode(kTraceOfRank, 0640);
  EXPECT_THAT(modes_of_import(), ElementsAre("600", "700")) << "reading it needs two groups";
}

TEST_F(Permissions, AnAccessListThatShutsOutTheGroupCounts) {
  // The owner and user 4242 may read, and the group may not. The mode then shows 640.
  constexpr std::array<std::uint32_t, 11> kList{2,   0x60001, ~0U, 0x40002, 4242, 0x4,
                                                ~0U, 0x40010, ~0U, 0x20,    ~0U};
  if (::setxattr(scratch.path(kTraceOfRank).c_str(), "system.posix_acl_access", kList.data(), sizeof kList,
                 0) != 0)
    GTEST_SKIP() << "this file system has no access control lists";
  EXPECT_THAT(modes_of_import(), ElementsAre("600", "700"));
}

TEST_F(Permissions, ImportingAgainClosesAStoreAndNeverOpensIt) {
  imported();
  set_mode("in", 0750);
  imported();
  EXPECT_THAT(modes_in("store"), ElementsAre("640", "750"));
  set_mode("in", 0700);
  imported();
  set_mode("in", 0755);
  write_rank(2);
  imported();
  EXPECT_THAT(modes_in("store"), ElementsAre("600", "700"));
}

TEST_F(Permissions, AClusterOutputIsAsClosedAsItsRanksAndSoIsItsStore) {
  set_mode(kTraceOfRank, 0600);
  imported("in --cluster-output out");
  EXPECT_THAT(modes_in("out/cluster_analysis_output"), ElementsAre("600", "700"));
  EXPECT_THAT(modes_of_import("out"), ElementsAre("600", "700"));
}

TEST_F(Permissions, EachConvertedFileIsAsClosedAsItsDump) {
  set_mode("d/Op.a.1.2.3", 0600);
  scratch.make_folder("existing");
  for (const std::string folder : {"existing", "new"}) {
    ASSERT_EQ(run("convert -d d -out " + folder), 0) << last;
    EXPECT_EQ(mode_of(folder + "/Op.a.1.2.3.output.0.npy"), "600");
    EXPECT_EQ(mode_of(folder + "/Op.b.2.2.4.output.0.npy"), "644");
  }
  EXPECT_EQ(mode_of("existing"), "755");
  EXPECT_EQ(mode_of("new"), "700");
}

TEST_F(Permissions, TheResultsOfOverflowAreAsClosedAsItsDumps) {
  scratch.write("d/Opdebug.Node_OpDebug.0.1.900", op_debug_dump(old_overflow_record(1, 2, 32)));
  set_mode("d", 0700);
  ASSERT_EQ(run("overflow -d d -out out"), 0) << last;
  EXPECT_THAT(modes_in("out"), ElementsAre("600", "700"));
}

TEST_F(Permissions, TheListingOfATensorIsAsClosedAsEitherSide) {
  fs::copy(scratch.path("d"), scratch.path("g"));
  for (const std::string side : {"d", "g"}) {
    set_mode(side, 0700);
    ASSERT_EQ(run("compare -m d -g g -op a -out of_" + side), 0) << last;
    EXPECT_EQ(mode_of("of_" + side + "/a_output_0_0.csv"), "600");
    set_mode(side, 0755);
  }
}

TEST_F(Permissions, TheListingOfShardsIsAsClosedAsAnyOfThem) {
  const std::string cut = R"({"threadMode": 0, "slice_instance_num": 2, "outputCutList": [[2]]})";
  for (const char* name : {"d/Op.s_lxslice0.1.2.3.4.0.0.0", "d/Op.s_lxslice1.1.2.3.4.0.0.0"})
    scratch.write(name, dump_bytes({.outputs = {{{7, 8}}}, .attributes = {{"cut", cut}}}));
  fs::copy(scratch.path("d"), scratch.path("g"));
  for (const std::string side : {"d", "g"}) {
    for (const auto& [mode, expected] : {std::pair(0600, "600"), {0644, "644"}}) {
      set_mode(side + "/Op.s_lxslice1.1.2.3.4.0.0.0", mode);
      ASSERT_EQ(run("compare -m d -g g -op s -out out"), 0) << last;
      EXPECT_EQ(mode_of("out/s_output_0_0.csv"), expected) << side;
    }
  }
}

}  // namespace
}  // namespace ascendtool::test
