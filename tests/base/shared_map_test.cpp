// The parallel map over several processes, which are threads here.

#include "base/parallel/shared_map.h"

#include <gmock/gmock.h>

#include <atomic>
#include <deque>
#include <filesystem>
#include <latch>
#include <numeric>
#include <random>

#include "base/parallel/work_scheduler.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Mailboxes {
  std::mutex mutex;
  std::condition_variable filled;
  std::vector<std::deque<Transport::Message>> boxes;
};

/// Delivers the newest message first, as a transport may.
class MemoryTransport final : public Transport {
 public:
  MemoryTransport(Mailboxes& mail, int number) : mail_(mail), number_(number) {}

  int own_number() const override { return number_; }
  int process_count() const override { return static_cast<int>(mail_.boxes.size()); }

  void send(int receiver, std::string bytes) override {
    const std::scoped_lock lock(mail_.mutex);
    mail_.boxes[receiver].push_front({number_, std::move(bytes)});
    mail_.filled.notify_all();
  }

  Message receive() override {
    std::unique_lock lock(mail_.mutex);
    mail_.filled.wait(lock, [&] { return !mail_.boxes[number_].empty(); });
    Message message = std::move(mail_.boxes[number_].front());
    mail_.boxes[number_].pop_front();
    return message;
  }

 private:
  Mailboxes& mail_;
  int number_;
};

struct Item {
  std::int64_t number = 0;
  std::vector<std::string> files;
};
ASCENDTOOL_ALL_FIELDS(Item, number, files)
const std::vector<std::string>& input_files(const Item& item) { return item.files; }

using Work = std::function<std::int64_t(const Item&, int process, Workers&)>;

class SharedMap : public testing::Test {
 protected:
  /// Maps `items` `rounds` times, and returns the last results.
  std::vector<std::int64_t> map(const std::vector<unsigned>& threads, const std::vector<Item>& items,
                                const Work& work, int rounds = 1) {
    Mailboxes mail;
    mail.boxes.resize(threads.size());
    std::vector<std::jthread> worker_processes;
    for (int process = 1; process < std::ssize(threads); ++process) {
      worker_processes.emplace_back([&, process] {
        Peers peers(std::make_unique<MemoryTransport>(mail, process), worker_identity);
        Job job(threads[process]);
        job.peers = &peers;
        if (workers_serve)
          serve_shared<Item>(job, [&](const Item& item) { return work(item, process, job.workers); });
      });
    }
    Peers peers(std::make_unique<MemoryTransport>(mail, 0), {"1.0", "AVX2", "head"});
    Job job(threads[0]);
    job.peers = &peers;
    job.warn = [&](const std::string& message) { warnings.push_back(message); };
    std::vector<std::int64_t> results;
    while (rounds-- > 0)
      results = map_shared(job, items, [&](const Item& item) { return work(item, 0, job.workers); });
    return results;
  }

  static std::vector<Item> numbered(std::int64_t count) {
    std::vector<Item> items(count);
    for (std::int64_t i = 0; i < count; ++i) items[i].number = i;
    return items;
  }

  static std::int64_t process_of(const Item&, int process, Workers&) { return process; }

  /// A sparse one of 2^power bytes.
  std::vector<std::string> file_of(std::uint64_t power) const {
    const std::string path = scratch.path(std::to_string(power));
    if (!std::filesystem::exists(path))
      std::filesystem::resize_file(scratch.write(path, ""), std::uint64_t{1} << power);
    return {path};
  }

  test::Scratch scratch;
  Identity worker_identity{"1.0", "AVX2", "node"};
  bool workers_serve = true;
  std::vector<std::string> warnings;
};

TEST_F(SharedMap, EachItemIsDoneOnceWhateverTheProcesses) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<unsigned> threads(1 + random() % 5);
    for (unsigned& count : threads) count = 1 + random() % 3;
    std::vector<Item> items = numbered(static_cast<std::int64_t>(random() % (trial < 20 ? 4 : 300)));
    std::vector<std::int64_t> expected;
    for (Item& item : items) {
      item.files = file_of(random() % 32);
      expected.push_back(-item.number);
    }
    std::atomic<std::size_t> calls = 0;
    const auto negate = [&](const Item& item, int, Workers&) {
      ++calls;
      return -item.number;
    };
    ASSERT_EQ(map(threads, items, negate, 2), expected) << trial;
    ASSERT_EQ(calls, 2 * items.size()) << trial;
  }
}

TEST_F(SharedMap, TheLargestItemsGoToAsManyProcesses) {
  EXPECT_THAT(map({4, 4, 4}, {{0, file_of(29)}, {1, file_of(31)}, {2, file_of(30)}}, process_of),
              ElementsAre(2, 0, 1));
}

TEST_F(SharedMap, AProcessThatIsBusyGetsNothingMore) {
  std::vector<Item> items = numbered(50);
  for (Item& item : items) item.files = file_of(30);
  std::latch others(49);
  const std::vector<std::int64_t> processes = map({1, 1, 1}, items, [&](const Item&, int process, Workers&) {
    if (process == 1) {
      others.wait();
    } else {
      others.count_down();
    }
    return process;
  });
  EXPECT_EQ(std::ranges::count(processes, 1), 1);
}

TEST_F(SharedMap, IdleThreadsOfAWorkerProcessJoinInOnItsItem) {
  const auto needs_three_threads = [](const Item&, int process, Workers& workers) {
    std::latch together(3);
    if (process == 1) workers.for_each(3, [&](std::size_t) { together.arrive_and_wait(); });
    return process;
  };
  EXPECT_THAT(map({1, 3}, numbered(2), needs_three_threads), ElementsAre(0, 1));
}

TEST_F(SharedMap, AFailureEndsTheMapAndNamesItsProcess) {
  const auto error_in = [&](int failing) {
    return test::error_of([&] {
      map({1, 1, 1}, numbered(100), [&](const Item&, int process, Workers&) {
        if (process == failing) throw FileError("disk", "is full");
        return 0;
      });
    });
  };
  EXPECT_EQ(error_in(0), "disk: is full");
  EXPECT_EQ(error_in(2), "disk: is full (MPI rank 2 on node)");
}

TEST_F(SharedMap, AWorkerProcessThatNeverServesIsAnErrorOnlyIfThereIsWork) {
  workers_serve = false;
  EXPECT_THAT(test::error_of([&] { map({1, 1}, numbered(2), process_of); }),
              HasSubstr("MPI rank 1 on node cannot take part"));
  EXPECT_THAT(map({1, 1}, numbered(2), process_of, 0), ElementsAre());
}

TEST_F(SharedMap, AnotherVersionIsRefusedAndAnotherProcessorWarnedOf) {
  worker_identity.simd_target = "NEON";
  map({1, 1, 1}, numbered(2), process_of, 2);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("computes with NEON, and rank 0 with AVX2")));
  worker_identity.version = "1.1";
  EXPECT_THAT(test::error_of([&] { map({1, 1}, numbered(2), process_of); }),
              HasSubstr("runs ascendtool 1.1, but rank 0 runs 1.0"));
}

TEST(Bundles, AreFewLargestFirstAndSmallAtTheEnd) {
  std::vector<std::uint64_t> bytes(20'000);
  std::iota(bytes.begin(), bytes.end(), 1 << 20);
  const std::vector<Bundle> bundles = make_bundles(bytes, 8);
  Bundle order;
  for (const Bundle& bundle : bundles) order.insert(order.end(), bundle.begin(), bundle.end());
  Bundle falling(bytes.size());
  std::iota(falling.rbegin(), falling.rend(), 0);
  EXPECT_EQ(order, falling);
  EXPECT_LT(bundles.size(), 400U);
  EXPECT_LE(bundles[bundles.size() - 2].size(), 8U);
}

TEST(Records, KeepEveryBitAndRefuseWhatIsCutShort) {
  using Value = std::map<std::string, std::vector<std::optional<double>>>;
  const std::string bytes = encode_record(Value{{"", {}}, {"x", {std::nullopt, -0.0, std::nan("5"), 0.1}}});
  const std::vector<std::optional<double>> values = decode_message<Value>(bytes).at("x");
  ASSERT_EQ(values.size(), 4U);
  EXPECT_EQ(values[0], std::nullopt);
  EXPECT_TRUE(std::signbit(*values[1]));
  EXPECT_EQ(std::bit_cast<std::uint64_t>(*values[2]), std::bit_cast<std::uint64_t>(std::nan("5")));
  EXPECT_EQ(values[3], 0.1);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode_message<Value>(bytes.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace ascendtool
