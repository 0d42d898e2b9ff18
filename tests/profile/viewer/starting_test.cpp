// What comes before the first request: the port, and the import into the cache.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "base/text/text.h"
#include "profile/profile_fixture.h"
#include "profile/store/store_folder.h"
#include "profile/viewer/server/http_server.h"
#include "profile/viewer/store_access/import_cache.h"
#include "profile/viewer/store_access/markers.h"
#include "support/errors.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using profile::viewer::HttpServer;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(ViewerPort, MovesOnFromATakenOneOnlyIfItMay) {
  const HttpServer first({0});
  const HttpServer second({first.port(), true});
  EXPECT_GT(second.port(), first.port());
  EXPECT_LE(second.port(), first.port() + 50);
  EXPECT_THAT(error_of([&] { const HttpServer third({first.port(), false}); }),
              EndsWith("Address already in use; choose another with --port, or 0 for any"));
}

/// While it lives, this process can write to no file.
class FullDisk {
 public:
  FullDisk() {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit none{0, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &none);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

class ViewerCache : public ProfileTest {
 protected:
  std::string import(std::string_view cache = "cache") {
    return profile::viewer::import_into_cache({scratch.path("in")}, scratch.path(cache),
                                              profile::Source::kDatabase, job);
  }

  Job job{1};
};

TEST_F(ViewerCache, WaitsForAnotherImportOfTheSameProfile) {
  write_rank(0);
  const std::string store = import();
  fs::remove_all(store);
  std::optional<profile::StoreFolder> other(store);
  Rows told;
  job.inform = [&](const std::string& message) {
    told.push_back(message);
    other.reset();
  };
  EXPECT_EQ(import(), store);
  EXPECT_THAT(told, Contains("waiting for another process that imports the same profile"));
  EXPECT_THAT(rows_of(store, "SELECT count(*) FROM kernel"), ElementsAre("3"));
}

TEST_F(ViewerCache, GivesWhatItHasIfItsDiskIsFull) {
  write_rank(0);
  const std::string store = import();
  Rows warnings;
  job.warn = [&](const std::string& message) { warnings.push_back(message); };
  const auto import_on_full_disk = [&](std::string_view cache) {
    const FullDisk full;
    return import(cache);
  };
  EXPECT_EQ(import_on_full_disk("cache"), store);
  EXPECT_THAT(warnings, ElementsAre(EndsWith("; the profile is shown as it was last imported")));
  EXPECT_THAT(rows_of(store, "SELECT count(*) FROM kernel"), ElementsAre("3"));
  EXPECT_THAT(error_of([&] { import_on_full_disk("new"); }), HasSubstr("; make room on its disk"));
}

class MovedProfile : public ProfileTest {
 protected:
  MovedProfile() {
    write_rank(0);
    write_rank(1);
    mark("in", "first");
  }

  std::string view(std::string_view path) {
    return profile::viewer::import_into_cache({scratch.path(path)}, scratch.path("cache"),
                                              profile::Source::kDatabase, job);
  }
  void mark(std::string_view path, std::string_view name) {
    write_database(view(path) + "/catalogue.db",
                   "INSERT INTO marker (name, start_ns) VALUES ('" + std::string(name) + "', 1)");
  }
  Rows markers(std::string_view path) { return rows_of(view(path), "SELECT name FROM marker"); }
  void move(std::string_view from, std::string_view to) { fs::rename(scratch.path(from), scratch.path(to)); }

  Job job{1};
};

TEST_F(MovedProfile, KeepsItsMarkersThereAndBack) {
  profile::viewer::Markers of_running_viewer(view("in"));
  move("in", "away");
  mark("away", "second");
  of_running_viewer.save({.name = "third"});
  move("away", "in");
  EXPECT_THAT(markers("in"), ElementsAre("first", "second", "third"));
}

TEST_F(MovedProfile, IsFoundInACacheOfTheFirstRelease) {
  // This is the fingerprint that the first release gave a file with this name, size and time.
  const std::string trace = scratch.write("old/trace_view.json", trace_of("a"));
  const timespec time{1'700'000'000, 5};
  ASSERT_EQ(::utimensat(AT_FDCWD, trace.c_str(), std::array{time, time}.data(), 0), 0);
  mark("old", "kept");
  write_database(view("old") + "/catalogue.db",
                 "DELETE FROM property WHERE key LIKE '% of %';"
                 "UPDATE entry_storage SET fingerprint = 'a05906453e46474e'");
  move("old", "away");
  EXPECT_THAT(markers("away"), ElementsAre("kept"));
}

TEST_F(MovedProfile, KeepsItsMarkersWhenAnotherRunTakesItsPlace) {
  move("in", "away");
  write_rank(2);
  EXPECT_THAT(markers("in"), ElementsAre());
  mark("in", "second");
  EXPECT_THAT(markers("away"), ElementsAre("first"));
  move("in", "later");
  move("away", "in");
  EXPECT_THAT(markers("in"), ElementsAre("first"));
  EXPECT_THAT(markers("later"), ElementsAre("second"));
}

TEST_F(MovedProfile, LosesNoMarkersToAViewOfItsPartOrOfMore) {
  EXPECT_THAT(markers("in/r0_ascend_pt"), ElementsAre());
  EXPECT_THAT(markers("."), ElementsAre());
  move("in/r0_ascend_pt", "r0_ascend_pt");
  EXPECT_THAT(markers("r0_ascend_pt"), ElementsAre());
  EXPECT_THAT(markers("in"), ElementsAre("first"));
}

TEST_F(MovedProfile, KeepsItsMarkersWhenAnotherRunTakesItsVeryNames) {
  move("in", "yesterday");
  for (const int rank : {0, 1}) {
    write_rank(rank);
    const std::string trace = fmt::format("in/r{}_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", rank);
    scratch.write(trace, replace_all(scratch.read(trace), R"("ts":"1736)", R"("ts": "1737)"));
  }
  EXPECT_THAT(markers("in"), ElementsAre());
  EXPECT_THAT(markers("yesterday"), ElementsAre("first"));
}

TEST_F(MovedProfile, KeepsItsMarkersThroughANewExport) {
  for (const int rank : {0, 1}) write_rank(rank, "in", 100);
  EXPECT_THAT(markers("in"), ElementsAre("first"));
  EXPECT_EQ(scratch.list("cache/ascendtool/profiles").size(), 1U);
}

TEST_F(MovedProfile, IsFoundThroughALinkAtItsOldPlace) {
  move("in", "big");
  fs::create_directory_symlink("big", scratch.path("in"));
  EXPECT_THAT(markers("in"), ElementsAre("first"));
  EXPECT_THAT(markers("big"), ElementsAre("first"));
}

TEST_F(MovedProfile, GivesAViewOfItsPartACopyOfItsMarkers) {
  profile::viewer::Markers(view("in")).save({.name = "second", .start_ns = 2, .entry_id = 2});
  move("in", "away");
  profile::viewer::Markers of_part(view("away/r1_ascend_pt"));
  ASSERT_EQ(of_part.all().size(), 2U);
  EXPECT_EQ(of_part.all().back().entry_id, 1);
  of_part.remove({1, 2});
  EXPECT_THAT(markers("away/r1_ascend_pt"), ElementsAre());
  EXPECT_THAT(markers("away"), ElementsAre("first", "second"));
}

TEST_F(MovedProfile, GivesAViewOfMoreACopyOfItsMarkers) {
  write_rank(10, "run");
  write_rank(11, "run", 100);
  mark("run/r10_ascend_pt", "of the part");
  move("run", "away");
  EXPECT_THAT(markers("away"), ElementsAre("of the part"));
  EXPECT_THAT(markers("away/r10_ascend_pt"), ElementsAre("of the part"));
}

TEST_F(ViewerCache, IsItsOwnersAlone) {
  write_rank(0);
  EXPECT_EQ(fs::status(fs::path(import()).parent_path()).permissions() & fs::perms::all,
            fs::perms::owner_all);
}

TEST_F(ViewerCache, SaysWhatToDoIfItIsDamagedOrCannotBeMade) {
  write_rank(0);
  const std::string store = import();
  scratch.write(store + "/catalogue.db", "no database");
  EXPECT_THAT(error_of([&] { import(); }),
              AllOf(StartsWith(store), HasSubstr("delete this store of the cache"), Not(HasSubstr(" -o"))));
  scratch.write("file", "");
  EXPECT_THAT(error_of([&] { import("file"); }), EndsWith("; XDG_CACHE_HOME chooses another cache folder"));
}

}  // namespace
}  // namespace ascendtool::test
