// What comes before the first request: the port, and the import into the cache.

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "profile/profile_fixture.h"
#include "profile/store/store_folder.h"
#include "profile/viewer/server/http_server.h"
#include "profile/viewer/store_access/import_cache.h"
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
