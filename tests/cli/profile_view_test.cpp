#include <fmt/core.h>
#include <httplib.h>

#include <csignal>
#include <ctime>
#include <filesystem>
#include <future>
#include <map>

#include "profile/profile_fixture.h"
#include "profile/store/store_folder.h"
#include "support/eventually.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::SizeIs;
using testing::StartsWith;

template <class Value>
bool has_ended(const std::future<Value>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// `profile-view`, running in a folder whose `cache` is its cache folder.
class Served {
 public:
  /// Returns once it listens. Throws if it ends instead, or never listens.
  Served(const Scratch& folder, std::string_view arguments) {
    std::vector<std::string> command{"sh", "-c",          R"(echo $$ >"$OWN/pid"; exec "$@" >"$OWN/out")",
                                     "sh", binary_path(), "profile-view"};
    for (const std::string& word : words(arguments)) command.push_back(word);
    own_.write("out", "");
    ended_ = std::async(std::launch::async, run_program, std::cref(folder), command,
                        std::vector{"XDG_CACHE_HOME=" + folder.path("cache"), "OWN=" + own_.path()});
    if (!eventually([&] { return out().ends_with('\n') || has_ended(ended_); }) || has_ended(ended_))
      throw std::runtime_error("profile-view does not listen: " + stop(SIGKILL).err);
    port_ = std::stoi(behind("127.0.0.1:"));
    token_ = behind("token=").substr(0, kTokenLength);
  }
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;
  ~Served() {
    if (ended_.valid()) stop(SIGKILL);
  }

  std::string out() const { return own_.read("out"); }
  int port() const { return port_; }
  std::string with_token(std::string_view path) const { return fmt::format("{}?token={}", path, token_); }

  httplib::Client client() const {
    constexpr int kPatienceSeconds = 300;
    httplib::Client client("127.0.0.1", port_);
    client.set_read_timeout(kPatienceSeconds);
    return client;
  }

  /// -1 without an answer.
  static int status_of(const httplib::Result& result) { return result ? result->status : -1; }

  httplib::Result post(const std::string& route, const std::string& body,
                       const char* type = "application/json") const {
    return client().Post(with_token("/api/v1/" + route).c_str(), body, type);
  }

  json ask(const std::string& route, const std::string& body = "{}") const {
    const httplib::Result result = post(route, body);
    EXPECT_EQ(status_of(result), 200) << route;
    return result ? json::parse(result->body) : json();
  }

  /// A query has one of its own.
  int open_catalogues() const {
    int count = 0;
    for (const auto& open : fs::directory_iterator(fmt::format("/proc/{}/fd", pid()))) {
      std::error_code was_closed;
      if (fs::read_symlink(open, was_closed).filename() == "catalogue.db") ++count;
    }
    return count;
  }

  std::chrono::nanoseconds processor_time() const {
    clockid_t clock = 0;
    timespec time{};
    if (::clock_getcpuclockid(pid(), &clock) != 0 || ::clock_gettime(clock, &time) != 0)
      throw std::runtime_error("profile-view has ended");
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  int idle_catalogues() const {
    // After this nothing is being read ahead, and httplib has made its statics, whose locks ThreadSanitizer
    // cannot see.
    ask("cluster/groups", R"({"cluster":1})");
    return open_catalogues();
  }

  /// Returns once the query is running.
  std::future<httplib::Result> start_endless_query(httplib::Client& client, int idle) const {
    std::future<httplib::Result> answer = std::async(std::launch::async, [&] {
      return client.Post(with_token("/api/v1/table").c_str(), R"({"source":{"kind":"sql", "text":
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"}})",
                         "application/json");
    });
    EXPECT_TRUE(eventually([&] { return open_catalogues() > idle; }));
    return answer;
  }

  /// One that ignores the signal is killed, which shows in its status.
  Finished stop(int signal_number = SIGINT) {
    if (!has_ended(ended_)) ::kill(pid(), signal_number);
    if (!eventually([&] { return has_ended(ended_); })) ::kill(pid(), SIGKILL);
    return ended_.get();
  }

 private:
  static constexpr std::size_t kTokenLength = 32;

  pid_t pid() const { return std::stoi(own_.read("pid")); }
  std::string behind(std::string_view text) const { return out().substr(out().find(text) + text.size()); }

  Scratch own_;
  std::future<Finished> ended_;
  int port_ = 0;
  std::string token_;
};

class ProfileView : public ProfileTest {
 protected:
  int run_with_cache(std::string_view line) {
    last = run_tool(scratch, words(line), {"XDG_CACHE_HOME=" + scratch.path("cache")});
    return last.status;
  }

  std::string cached_store() const {
    return scratch.path("cache/ascendtool/profiles/" + scratch.list("cache/ascendtool/profiles").at(0));
  }

  std::map<std::string, fs::file_time_type> times_in(std::string_view folder) const {
    std::map<std::string, fs::file_time_type> times;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path(folder)))
      times[entry.path()] = entry.last_write_time();
    return times;
  }
};

TEST_F(ProfileView, PrintsItsAddressAndStopsOnASignal) {
  write_rank(0);
  imported();
  Served for_scripts(scratch, "store --port 0 --json");
  EXPECT_THAT(for_scripts.out(),
              MatchesRegex(R"(\{"url": "http://127\.0\.0\.1:[0-9]+/\?token=[0-9a-f]{32}"\})"
                           "\n"));
  const Served for_people(scratch, "store --port 0");
  EXPECT_THAT(for_people.out(), HasSubstr(fmt::format("ssh -N -L {0}:127.0.0.1:{0} ", for_people.port())));
  EXPECT_NE(for_people.with_token(""), for_scripts.with_token(""));
  const Finished stopped = for_scripts.stop();
  EXPECT_EQ(stopped.status, 0) << stopped;
  EXPECT_THAT(stopped.err, IsEmpty());
  EXPECT_THAT(scratch.list("cache"), IsEmpty());
}

TEST_F(ProfileView, RefusesATakenPortAndWhatIsNoProfile) {
  write_rank(0);
  const Served first(scratch, "in --port 0");
  EXPECT_EQ(run_with_cache(fmt::format("profile-view in --port {}", first.port())), 2);
  EXPECT_THAT(last.err,
              HasSubstr(fmt::format("cannot listen on port {}: Address already in use", first.port())));
  scratch.make_folder("empty");
  write_rank(0, "other");
  EXPECT_EQ(run_with_cache(fmt::format("profile-view other --port {}", first.port())), 2);
  for (const std::string_view arguments : {"--port 0", "missing --port 0", "empty --port 0",
                                           "in --port 65536", "other --port 0 --baseline missing"}) {
    EXPECT_EQ(run_with_cache(fmt::format("profile-view {}", arguments)), 2) << arguments;
    EXPECT_THAT(last.out, IsEmpty());
  }
  EXPECT_THAT(scratch.list("cache/ascendtool/profiles"), SizeIs(1)) << "a refusal comes before the import";
}

TEST_F(ProfileView, AnswersOnlyWellFormedRequestsThatHaveItsToken) {
  write_rank(0);
  const Served served(scratch, "in --port 0");
  const auto got = [&](const std::string& path) {
    return Served::status_of(served.client().Get(path.c_str()));
  };
  for (const std::string path : {"/", "/api/v1/profile", "/api/v1/profile?token=", "/api/v1/profile?token=0"})
    EXPECT_EQ(got(path), 403) << path;
  EXPECT_EQ(got(served.with_token("/") + "0"), 403);
  EXPECT_EQ(Served::status_of(served.client().Post("/api/v1/markers/delete")), 403);
  EXPECT_EQ(got(served.with_token("/catalogue.db")), 404);
  EXPECT_EQ(got(served.with_token("/api/v1/markers/delete")), 405);
  EXPECT_EQ(got(served.with_token("/api/v1/tables") + "&q=%7B%22card%22:1%7D"), 200);
  EXPECT_EQ(Served::status_of(served.post("tables", "{")), 400);
  EXPECT_EQ(Served::status_of(served.post("tables", R"({"card":"one"})")), 400);
  EXPECT_EQ(Served::status_of(
                served.post("profile", "{}" + std::string(20'000, ' '), "application/x-www-form-urlencoded")),
            200);

  const httplib::Result page = served.client().Get(served.with_token("/").c_str());
  ASSERT_EQ(Served::status_of(page), 200);
  EXPECT_EQ(page->get_header_value("Content-Type"), "text/html; charset=utf-8");
  EXPECT_THAT(page->body, HasSubstr("api/v1/"));
}

TEST_F(ProfileView, NamesItsLimitToARequestThatIsTooLong) {
  write_rank(0);
  const Served served(scratch, "in --port 0");
  std::string body = "{}" + std::string((16 << 20) - 2, ' ');
  EXPECT_EQ(Served::status_of(served.post("markers", body)), 200);
  const httplib::Result by_get =
      served.client().Get((served.with_token("/api/v1/markers") + "&q=" + std::string(10'000, '1')).c_str());
  ASSERT_EQ(Served::status_of(by_get), 414);
  EXPECT_THAT(by_get->body, HasSubstr("the address is too long"));
  body += ' ';
  const auto expect_refusal = [](const httplib::Result& result) {
    ASSERT_EQ(Served::status_of(result), 413);
    EXPECT_EQ(result->body, R"({"error":"a request may have at most 16 MiB"})");
  };
  expect_refusal(served.post("markers", body));
  httplib::Client compressing = served.client();
  compressing.set_compress(true);
  expect_refusal(compressing.Post(served.with_token("/api/v1/markers").c_str(), body, "application/json"));
}

TEST_F(ProfileView, SendsALongTableInPiecesAndUncompressed) {
  write_rank(0);
  const Served served(scratch, "in --port 0");
  const httplib::Result csv =
      served.client().Post(served.with_token("/api/v1/table.csv").c_str(), {{"Accept-Encoding", "br, gzip"}},
                           R"({"sort":{"column":0, "descending":true}, "source":{"kind":"sql", "text":
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT 400000"}})",
                           "application/json");
  ASSERT_EQ(Served::status_of(csv), 200);
  EXPECT_EQ(csv->get_header_value("Transfer-Encoding"), "chunked");
  EXPECT_FALSE(csv->has_header("Content-Encoding"));
  std::string expected = "i\n";
  for (int i = 400'000; i > 0; --i) expected += fmt::format("{}\n", i);
  EXPECT_TRUE(csv->body == expected);
}

TEST_F(ProfileView, RunsAQueryOnlyAsLongAsItsClientWaits) {
  write_rank(0);
  write_rank(1);
  const Served served(scratch, "in --port 0");
  httplib::Client client = served.client();
  const int idle = served.idle_catalogues();
  const std::future<httplib::Result> endless = served.start_endless_query(client, idle);
  // The server looks for its client twice a second, so it has looked by the time the query has computed this
  // long.
  const auto enough = served.processor_time() + std::chrono::seconds(1);
  EXPECT_TRUE(eventually([&] { return served.processor_time() > enough || has_ended(endless); }));
  EXPECT_FALSE(has_ended(endless));
  client.stop();
  EXPECT_TRUE(eventually([&] { return served.open_catalogues() <= idle; }));
  EXPECT_THAT(served.ask("markers"), IsEmpty());
}

TEST_F(ProfileView, KeepsAProfilesStoreAndMarkersInTheCacheFolder) {
  write_rank(0);
  write_rank(0, "old", 10);
  const auto before = times_in("in");
  Served first(scratch, "in --port 0 --baseline old");
  EXPECT_TRUE(has(first.ask("profile"), R"({"name":"in", "baseline":"old", "cards":[{"kernels":3}]})"));
  EXPECT_TRUE(has(first.ask("diff"), R"({"step_ns":{"before":110000, "after":100000}})"));
  first.ask("markers/save", R"({"name":"here","colour":"#1f66d1","start_ns":"5"})");
  EXPECT_THAT(first.stop(SIGTERM).err, HasSubstr(cached_store()));

  const Served second(scratch, "./old/../in/ --port 0");
  EXPECT_TRUE(has(second.ask("markers"), R"([{"name":"here", "start_ns":"5"}])"));
  EXPECT_THAT(scratch.list("cache/ascendtool/profiles"), ElementsAre(StartsWith("in-")));
  EXPECT_EQ(times_in("in"), before);
}

TEST_F(ProfileView, SharesAStoreWithAViewerThatIsWritingToIt) {
  write_rank(0);
  const Served first(scratch, "in --port 0");
  const profile::StoreFolder as_if_parsing(cached_store());
  const Served second(scratch, "in --port 0");
  second.ask("markers/save", R"({"name":"shared","colour":"#1f66d1","start_ns":"5"})");
  EXPECT_TRUE(has(first.ask("markers"), R"([{"name":"shared"}])"));
}

TEST_F(ProfileView, DefersMoreThanSixteenRanksAndParsesThemAsAnImportWould) {
  constexpr int kRanks = 17;
  json ranks;
  for (int rank = 0; rank < kRanks; ++rank) {
    write_rank(rank, "in", rank == 5 ? 40 : 0);
    ranks.push_back(rank + 1);
  }
  write_output("r3", "memory_record.csv", "no table");
  const auto before = times_in("in");
  const Served served(scratch, "in --port 0");
  EXPECT_THAT(rows_of(cached_store(), "SELECT count(*), count(first_ns) FROM entry"), ElementsAre("17|0"));
  EXPECT_TRUE(has(served.ask("cluster", R"({"cluster":1})"), R"({"findings":[{"ranks":[5]}]})"));
  served.ask("parse", json{{"cards", ranks}}.dump());
  ASSERT_TRUE(eventually([&] { return served.ask("status").at("parsing").empty(); }));

  imported(scratch.path("in"), 3);
  const json schema = served.ask("schema");
  for (const json& table : schema) {
    const std::string query = "SELECT * FROM " + table.value("name", "");
    EXPECT_THAT(rows_of(cached_store(), query), testing::UnorderedElementsAreArray(rows(query))) << query;
  }
  EXPECT_EQ(times_in("in"), before);
}

TEST_F(ProfileView, ParsesSixteenRanksAtOnce) {
  for (int rank = 0; rank < 16; ++rank) write_rank(rank);
  const Served served(scratch, "in --port 0");
  EXPECT_THAT(rows_of(cached_store(), "SELECT count(first_ns) FROM entry"), ElementsAre("16"));
}

TEST_F(ProfileView, StopsWhileItQueriesAndParsesAndLeavesTheStoreWhole) {
  for (int rank = 0; rank < 17; ++rank) write_rank(rank);
  Served served(scratch, "in --port 0");
  httplib::Client client = served.client();
  const std::future<httplib::Result> endless = served.start_endless_query(client, served.idle_catalogues());
  served.ask("parse", R"({"cards":[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]})");
  EXPECT_FALSE(has_ended(endless));
  EXPECT_EQ(served.stop().status, 0);
  EXPECT_EQ(rows_of(cached_store(), "SELECT count(*) FROM kernel"),
            rows_of(cached_store(), "SELECT 3 * count(first_ns) FROM entry"));
  EXPECT_THAT(rows_of(cached_store(), "SELECT count(*) FROM cluster_rank"), ElementsAre("17"));
}

}  // namespace
}  // namespace ascendtool::test
