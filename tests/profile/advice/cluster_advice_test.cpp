#include <fmt/core.h>

#include "profile/advice/simulated_run.h"
#include "profile/gpu_traces.h"
#include "profile/model/communication.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;

class ProfileClusterAdviceTest : public AdviceFixture {
 protected:
  struct RankPlan {
    std::string type = "MatMulV3";
    int kernel_us = 10'000;
    int idle_us = 0;
    int transit_us = 0;
    int step_us = 20'000;
    std::string transport = "SDMA";
  };

  /// In its one step, a rank runs two kernels and then an all-reduce in a group of `members` ranks.
  void write_planned(int rank, int members, const RankPlan& plan) const {
    const std::string name = fmt::format("r{}", rank);
    const int call_start_us = 2000 + plan.idle_us + plan.kernel_us;
    const int call_us = 1000 + plan.step_us - call_start_us;
    name_rank(name, rank);
    nlohmann::json ranks = nlohmann::json::array();
    for (int member = 0; member < members; ++member) ranks.push_back(member);
    scratch.write(
        fmt::format("in/{}_ascend_pt/profiler_metadata.json", name),
        fmt::format(R"({{"parallel_group_info": {{"g": {{"group_name": "dp", "global_ranks": {}}}}}}})",
                    ranks.dump()));
    write_output(
        name, "step_trace_time.csv",
        fmt::format("Step,Computing,Communication(Not Overlapped),Communication,Free\n1,{0},{1},{1},{2}\n",
                    1000 + plan.kernel_us, call_us, plan.idle_us));
    write_output(name, "kernel_details.csv",
                 fmt::format("Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes\n"
                             "1,a,Gather,AI_VECTOR_CORE,1000,1000,8\n1,b,{},AI_CORE,{},{},\"8,8\"\n"
                             "1,hcom_allReduce__1_0_1,hcom_allReduce_,COMMUNICATION,{},{},\n",
                             plan.type, 2000 + plan.idle_us, plan.kernel_us, call_start_us, call_us));
    write_output(
        name, "communication.json",
        fmt::format(
            R"j({{"step1": {{"collective": {{"hcom_allReduce__1_0_1@{}": {{"Communication Time Info": {{
                   "Start Timestamp(us)": {}, "Elapse Time(ms)": {}, "Transit Time(ms)": {}}},
                   "Communication Bandwidth Info": {{"{}": {{"Transit Size(MB)": {}}}}}}}}}}}}})j",
            profile::group_hash("g"), call_start_us, call_us / 1e3, plan.transit_us / 1e3, plan.transport,
            plan.transit_us / 100));
  }

  void write_four(const RankPlan& healthy, const RankPlan& of_rank_2) const {
    for (int rank = 0; rank < 4; ++rank) write_planned(rank, 4, rank == 2 ? of_rank_2 : healthy);
  }
};

TEST_F(ProfileClusterAdviceTest, NamesTheKernelsThatMakeARankSlow) {
  write_four({}, {.kernel_us = 16'000});
  const nlohmann::json found = advice();
  EXPECT_TRUE(has(
      found,
      R"({"rank": 2, "step_ns": 20000000, "groups": [{"group": "dp", "transfer_ns": 3000000, "wait_ns": 0}],
      "advice": [{"kind": "imbalance", "ranks": [2], "saving_ns": 6000000, "kernel": {"type": "MatMulV3"}},
                 {"kind": "communication", "saving_ns": 3000000, "is_upper_bound": true}]})"));
  EXPECT_THAT(found["advice"][0]["evidence"][1].get<std::string>(), HasSubstr("MatMulV3 of 8,8 (6.00 ms)"));
}

TEST_F(ProfileClusterAdviceTest, CountsTheSameDelayAsWaitingOnAHealthyRank) {
  write_four({}, {.kernel_us = 16'000});
  EXPECT_TRUE(
      has(advice("in --rank 0"), R"({"rank": 0, "groups": [{"transfer_ns": 3000000, "wait_ns": 6000000}],
      "advice": [{"rule": "slow_rank", "ranks": [2], "saving_ns": 6000000}, {"rule": "transfer"}]})"));
  EXPECT_EQ(run("advise in --rank 9"), 2);
  EXPECT_THAT(last.err, HasSubstr("it has 0-3"));
}

TEST_F(ProfileClusterAdviceTest, ClaimsASlowHostsIdleTimeOnlyOnce) {
  write_four({}, {.idle_us = 5000});
  EXPECT_TRUE(has(advice()["advice"],
                  R"([{"rule": "slow_host", "ranks": [2], "saving_ns": 5000000}, {"rule": "transfer"}])"));
}

TEST_F(ProfileClusterAdviceTest, SpreadsTheLoadOfBusyExperts) {
  write_four({"GroupedMatmul"}, {"GroupedMatmul", 16'000});
  EXPECT_TRUE(has(advice()["advice"],
                  R"([{"rule": "experts", "ranks": [2], "saving_ns": 4500000}, {"rule": "transfer"}])"));
}

TEST_F(ProfileClusterAdviceTest, SaysThatTheAwaitedRankIsNotInTheProfile) {
  for (int rank = 0; rank < 2; ++rank) write_planned(rank, 8, {.transit_us = 500});
  const nlohmann::json found = advice();
  EXPECT_TRUE(
      has(found["advice"], R"([{"rule": "missing_rank", "saving_ns": 8500000}, {"saving_ns": 500000}])"));
  EXPECT_THAT(found["advice"][0]["evidence"][1].get<std::string>(),
              HasSubstr("8 members, and the profile lacks 6"));
}

TEST_F(ProfileClusterAdviceTest, DoesNotGuessTheWaitOfALoneRank) {
  write_planned(0, 8, {});
  EXPECT_TRUE(has(advice()["groups"], R"([{"transfer_ns": 0, "wait_ns": 0, "unsplit_ns": 9000000}])"));
}

TEST_F(ProfileClusterAdviceTest, SuspectsRetransmissionOnlyOfRdmaThatTimesOut) {
  const auto saving_with = [&](int transit_us, const std::string& transport) {
    const RankPlan plan{.transit_us = transit_us, .step_us = 11'000 + transit_us, .transport = transport};
    write_four(plan, plan);
    return saving_us(advice(), "retransmission");
  };
  EXPECT_EQ(saving_with(4'200'000, "RDMA"), 4'200'000);
  EXPECT_EQ(saving_with(3'900'000, "RDMA"), 0);
  EXPECT_EQ(saving_with(4'200'000, "SDMA"), 0);
}

TEST_F(ProfileClusterAdviceTest, NamesSyncBatchNormOnlyIfItIsFrequent) {
  const auto item_with = [&](int layers) {
    const SimulatedRun simulated([&](SimulatedRun& step) {
      for (int layer = 0; layer < layers; ++layer) step.launch("SyncBatchNorm", 100);
    });
    return item_of(advice_on(simulated), "sync_batch_norm");
  };
  EXPECT_TRUE(has(item_with(7), R"({"kind": "communication", "saving_ns": null})"));
  EXPECT_TRUE(item_with(6).is_null());
}

TEST_F(ProfileClusterAdviceTest, WorksOnGpusAndWithAnyNumberOfThreads) {
  for (int rank = 0; rank < 4; ++rank)
    scratch.write(fmt::format("in/w{}.pt.trace.json", rank), GpuTrace{rank, rank == 1 ? 500 : 200}.json());
  const nlohmann::json found = advice("in --jobs 1");
  EXPECT_TRUE(
      has(found["advice"][0],
          R"j({"rule": "slow_rank", "ranks": [1], "saving_ns": 300000, "where": ["net.py(21): forward"]})j"));
  EXPECT_EQ(advice("in --jobs 4"), found);
}

}  // namespace
}  // namespace ascendtool::test
