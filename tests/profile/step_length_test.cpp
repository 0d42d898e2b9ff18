// These tests check how long steps take, and what the rules make of them.

#include <fmt/core.h>

#include "profile/profile_fixture.h"
#include "tensor/dice.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kStepHeader =
    "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
    "Communication(Not Overlapped and Exclude Receive),Preparing\n";
constexpr std::string_view kKernelHeader = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";

std::string step_row(int step, int computing, int exposed, int free, int preparing) {
  return fmt::format("{0},{1},{2},0,{2},{3},{4},0,{2},{5}\n", step, computing, exposed, free,
                     computing + exposed + free, preparing);
}

std::string call_json(std::string_view key, int start_us, double elapsed_ms) {
  return fmt::format(
      R"json("{}":{{"Communication Time Info":{{"Start Timestamp(us)":{},"Elapse Time(ms)":{}}}}})json", key,
      start_us, elapsed_ms);
}

class ProfileSteps : public ProfileTest {
 protected:
  void write_steps(std::string_view name, const std::string& table) const {
    write_output(name, "step_trace_time.csv", std::string(kStepHeader) + table);
  }
  void write_kernels(std::string_view name, const std::string& table) const {
    write_output(name, "kernel_details.csv", std::string(kKernelHeader) + table);
  }
  Rows lengths_us() const { return rows("SELECT dur_ns / 1000 FROM step"); }
};

TEST_F(ProfileSteps, PreparingThatTheStepBeforeCountsAsFreeCountsOnce) {
  write_steps("a", step_row(1, 49, 0, 51, 50) + step_row(2, 49, 0, 51, 50) + step_row(3, 49, 0, 0, 50));
  EXPECT_TRUE(has(imported()["ranks"][0]["steps"][0],
                  R"({"dur_ns": 100000, "free_ns": 51000, "idle_preparing_ns": 50000})"));
  EXPECT_THAT(lengths_us(), ElementsAre("100", "100", "99"));
}

TEST_F(ProfileSteps, ANegativePreparingTimeIsZero) {
  write_steps("a", step_row(1, 60, 0, 10, -30));
  imported();
  EXPECT_THAT(rows("SELECT dur_ns, preparing_ns FROM step"), ElementsAre("70000|0"));
}

TEST_F(ProfileSteps, ATableAloneSaysWhatItCannotTell) {
  write_steps("a", step_row(1, 100, 0, 0, 5) + step_row(2, 100, 0, 0, 80));
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("Step 2 may be up to 80.00 us longer"));
  EXPECT_THAT(rows("SELECT dur_ns, unknown_preparing_ns FROM step WHERE step = '2'"),
              ElementsAre("100000|80000"));

  write_steps("a", step_row(1, 100, 0, 0, 5) + step_row(2, 100, 0, 0, 160));
  EXPECT_EQ(run("profile-diff store in --fail-if-slower 5"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("too slow if its unknown preparing time"));
}

TEST_F(ProfileSteps, TheGateSeesTheHostsTimeBehindTheLastTask) {
  write_steps("a", step_row(1, 90, 0, 0, 10));
  const auto write_mark = [&](int dur_us) {
    write_output(
        "a", "trace_view.json",
        fmt::format(
            R"([{{"ph":"X","cat":"cpu_op","name":"ProfilerStep#1","pid":1,"tid":1,"ts":5,"dur":{}}}])",
            dur_us));
  };
  write_mark(102);
  EXPECT_TRUE(has(imported()["ranks"][0]["steps"], R"([{"dur_ns": 100000, "tail_ns": 2000}])"));
  write_mark(150);
  EXPECT_EQ(run("profile-diff store in --fail-if-slower 5"), 1) << last;
}

/// The host loads data and then launches one kernel. It never waits for the device, so it may run far ahead.
struct SimulatedRun {
  std::string steps, kernels, trace;
  Rows lengths_us;

  SimulatedRun(Dice& dice, bool counts_gaps) {
    const auto count = static_cast<int>(dice.between(2, 7));
    std::vector<int> host{0}, first, last, starts;
    for (int i = 0; i < count; ++i) {
      const auto launch = host.back() + static_cast<int>(dice.between(1, 300));
      starts.push_back(i == 0 ? 0 : std::max(host.back(), last.back()));
      first.push_back(std::max(launch, i == 0 ? 0 : last.back()));
      last.push_back(first.back() + static_cast<int>(dice.between(10, 300)));
      host.push_back(launch + 5);
    }
    starts.push_back(last.back());
    for (int i = 0; i < count; ++i) {
      steps += step_row(i, last[i] - first[i], 0, counts_gaps && i + 1 < count ? first[i + 1] - last[i] : 0,
                        first[i] - host[i]);
      kernels += fmt::format("{},k,K,AI_CORE,{},{}\n", i, first[i], last[i] - first[i]);
      trace += fmt::format(
          R"({{"ph":"X","cat":"cpu_op","name":"ProfilerStep#{}","pid":1,"tid":1,"ts":{},"dur":{}}},)", i,
          host[i], host[i + 1] - host[i]);
      lengths_us.push_back(std::to_string(starts[i + 1] - starts[i]));
    }
  }
};

TEST_F(ProfileSteps, KernelsOrMarksGiveTheTimeFromOneStartToTheNext) {
  for (int seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const bool has_kernels = seed % 2 == 0;
    const SimulatedRun simulated(dice, has_kernels && seed % 4 == 0);
    const std::string name = std::to_string(seed);
    write_steps(name, simulated.steps);
    if (has_kernels) write_kernels(name, simulated.kernels);
    if (!has_kernels) write_output(name, "trace_view.json", "[" + simulated.trace);
    imported(fmt::format("in/{}_ascend_pt", name));
    // The device may have been busy before the capture, so the first step's start is an estimate.
    const Rows lengths = lengths_us();
    EXPECT_THAT(std::span(lengths).subspan(1),
                testing::ElementsAreArray(std::span(simulated.lengths_us).subspan(1)))
        << "seed " << seed;
  }
}

TEST_F(ProfileSteps, AHostThatRunsAheadAddsNothing) {
  write_steps("a", step_row(1, 100, 0, 0, 200) + step_row(2, 100, 0, 0, 290) + step_row(3, 100, 0, 0, 380));
  write_kernels("a", "1,k,K,AI_CORE,1000,100\n2,k,K,AI_CORE,1100,100\n3,k,K,AI_CORE,1200,100\n");
  imported();
  EXPECT_THAT(lengths_us(), ElementsAre("100", "100", "100"));
}

TEST_F(ProfileSteps, TheCallsShowAGapThatNoRowCovers) {
  write_steps("a", step_row(1, 90, 10, 0, 50) + step_row(2, 90, 10, 0, 50));
  write_output("a", "communication.json",
               fmt::format(R"({{"step1":{{"collective":{{{}}}}},"step2":{{"collective":{{{}}}}}}})",
                           call_json("hcom_allReduce__1_0_1@7", 1000, 0.01),
                           call_json("hcom_allReduce__1_1_1@7", 1148, 0.01)));
  imported();
  EXPECT_THAT(rows("SELECT dur_ns, unknown_preparing_ns FROM step"), ElementsAre("150000|0", "150000|0"));
}

TEST_F(ProfileSteps, TheLongPreparingOfASlowDeviceIsNotBlamedOnItsHost) {
  for (int rank = 0; rank < 4; ++rank) {
    const int extra = rank == 2 ? 50 : 0;
    name_rank(std::to_string(rank), rank);
    write_steps(std::to_string(rank), step_row(1, 100 + extra, 60 - extra, 5, 0) +
                                          step_row(2, 100 + extra, 60 - extra, 5, 100 + 2 * extra));
  }
  EXPECT_TRUE(has(imported()["clusters"][0],
                  R"({"slow_ranks": [{"rank": 2, "delay_ns": 100000, "cause": "compute"}]})"));
}

class ProfileExperts : public ProfileSteps {
 protected:
  /// Every rank is busy for 170 us. Those that finish early wait inside the combine kernel.
  void write_expert_rank(int rank, int matmul_us, bool has_kernels = true) const {
    const std::string name = std::to_string(rank);
    name_rank(name, rank);
    write_steps(name, step_row(1, 170, 0, 10, 0));
    if (has_kernels)
      write_kernels(
          name,
          fmt::format("1,gmm,GroupedMatmul,MIX_AIC,1000,{}\n1,combine,MoeDistributeCombineV2,MIX_AIV,{},{}\n",
                      matmul_us, 1000 + matmul_us, 170 - matmul_us));
  }
};

TEST_F(ProfileExperts, WaitingInsideAnExchangeKernelIsWaiting) {
  for (int rank = 0; rank < 4; ++rank) write_expert_rank(rank, rank == 3 ? 160 : 100);
  EXPECT_TRUE(has(imported()["clusters"][0],
                  R"({"slow_ranks": [{"rank": 3, "delay_ns": 60000, "cause": "compute"}]})"));
  EXPECT_THAT(rows("SELECT computing_ns, exchange_ns FROM step WHERE rank = 0"), ElementsAre("170000|70000"));
}

TEST_F(ProfileExperts, ARankWithoutKernelsIsNotBlamedForItsWaiting) {
  for (int rank = 0; rank < 4; ++rank) write_expert_rank(rank, 100, rank != 1);
  EXPECT_TRUE(has(imported()["clusters"][0], R"({"slow_ranks": []})"));
}

TEST_F(ProfileSteps, TheBubbleHasTheBatchedCallsOfAPipelineButNotOfARing) {
  write_steps("a", step_row(1, 400, 350, 50, 0));
  // 5862276093215481612 is the hash of group_name_0.
  write_output(
      "a", "communication.json",
      fmt::format(R"({{"step1":{{"p2p":{{{},{}}}}}}})", call_json("hcom_batchSendRecv__1_0_1@7", 1000, 0.314),
                  call_json("hcom_batchSendRecv__612_0_1@5862276093215481612", 1400, 0.02)));
  scratch.write("in/a_ascend_pt/profiler_metadata.json",
                R"({"parallel_group_info": {"group_name_0": {"group_name": "cp"}}})");
  imported();
  EXPECT_THAT(rows("SELECT bubble_ns, stage_ns, exposed_less_receive_ns FROM step"),
              ElementsAre("314000|486000|36000"));
}

}  // namespace
}  // namespace ascendtool::test
