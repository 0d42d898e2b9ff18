// These tests cover the groups and stages of clusters, what is slow in them, and the files of msprof-analyze.

#include <fmt/core.h>

#include <filesystem>

#include "profile/profile_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

/// Returns the name that the profiler uses for a group in its keys.
std::string hash_of(std::string_view group_id) {
  const auto folded = [&](std::uint32_t factor) {
    std::uint32_t hash = 0;
    for (const char c : group_id) hash = hash * factor + static_cast<unsigned char>(c);
    return std::uint64_t{hash};
  };
  return std::to_string(folded(29) << 32 | folded(131));
}

json link_of(double size_mb, double time_ms, std::string_view transport = "HCCS") {
  return {{"Transport Type", transport},
          {"Transit Size(MB)", size_mb},
          {"Transit Time(ms)", time_ms},
          {"Bandwidth(GB/s)", size_mb / time_ms}};
}

struct StepUs {
  double computing = 800;
  double communication = 500;
  double free = 200;
};

class ProfileCluster : public ProfileTest {
 protected:
  /// The steps are numbered from 9 on.
  void write_steps(int rank, const std::vector<StepUs>& steps) {
    std::string text = "Step,Computing,Communication,Free\n";
    int name = 9;
    for (const StepUs& step : steps)
      text += fmt::format("{},{},{},{}\n", name++, step.computing, step.communication, step.free);
    write(rank, "step_trace_time.csv", text);
  }

  void write(int rank, std::string_view file, std::string_view content) {
    name_rank(std::to_string(rank), rank);
    write_output(std::to_string(rank), file, content);
  }

  /// Writes two stages of four ranks, in which rank 1, the second stage and the link from 6 to 7 are slow.
  void write_pipeline(bool has_metadata = true) {
    for (int rank = 0; rank < 8; ++rank) {
      const int first = rank / 4 * 4;
      const std::string dp = fmt::format("dp{}", first);
      const std::string pp = fmt::format("pp{}", rank % 4);
      const json call = json::parse(R"json({"Communication Time Info": {"Start Timestamp(us)": 5,
          "Elapse Time(ms)": 4, "Transit Time(ms)": 3, "Wait Time(ms)": 1},
            "Communication Bandwidth Info": {}})json");
      json calls;
      calls["step9"]["collective"]["hcom_allReduce__1_0_1@" + hash_of(dp)] = call;
      calls["step9"]["collective"]["hcom_allReduce__1_1_1@" + hash_of(dp)] = call;
      calls["step9"]["p2p"]["hcom_send__2_0_1@" + hash_of(pp)] = call;
      json matrix;
      json& links = matrix["step9"]["collective"]["allreduce-total@" + hash_of(dp)];
      links[fmt::format("{0}-{0}", rank % 4)] = link_of(20, 100, "LOCAL");
      links[fmt::format("{}-{}", rank % 4, (rank + 1) % 4)] = link_of(20, rank == 6 ? 4 : 1);
      write(rank, "communication.json", calls.dump());
      write(rank, "communication_matrix.json", matrix.dump());
      write_steps(rank, {{rank >= 4 ? 1300.0 : rank == 1 ? 1000.0 : 800.0}});
      json metadata = json::parse(R"({"distributed_args": {"tensor_model_parallel_size": 1, "world_size": 8,
          "pipeline_model_parallel_size": 2, "data_parallel_size": 4}})");
      json& groups = metadata["parallel_group_info"];
      groups[dp] = {{"group_name", "dp"}, {"global_ranks", {first + 3, first, first + 1, first + 2}}};
      groups[pp] = {{"group_name", "pp"}, {"global_ranks", {rank % 4, rank % 4 + 4}}};
      if (has_metadata) write(rank, "../profiler_metadata.json", metadata.dump());
    }
  }

  json cluster(std::string_view arguments = "in") { return imported(arguments).at("clusters").at(0); }
};

constexpr std::string_view kPipelineFindings = R"({"ranks": [0, 1, 2, 3, 4, 5, 6, 7],
    "groups": [[0, 1, 2, 3], [0, 4], [1, 5], [2, 6], [3, 7], [4, 5, 6, 7]],
    "slow_ranks": [{"rank": 1, "delay_ns": 200000, "ratio": 1.2, "cause": "compute", "steps": ["9"]}],
    "slow_stages": [{"ranks": [4, 5, 6, 7], "delay_ns": 500000, "ratio": 1.5, "cause": "compute",
      "steps": ["9"]}],
    "slow_links": [{"src": 6, "dst": 7, "transport": "HCCS", "gb_per_s": 5, "typical_gb_per_s": 20,
      "steps": ["9"]}]})";
constexpr std::string_view kPipelineStages = "[[0, 1, 2, 3], [4, 5, 6, 7]]";

TEST_F(ProfileCluster, FindsTheSlowRankStageAndLinkOfAPipeline) {
  ASSERT_EQ(hash_of("group_name_0"), "5862276093215481612");
  write_pipeline();
  const json document = imported();
  EXPECT_TRUE(has(document, R"({"tabs": ["summary", "communication"], "warnings": []})"));
  EXPECT_TRUE(has(document.at("clusters").at(0), kPipelineFindings));
  EXPECT_TRUE(has(document.at("clusters").at(0).at("stages"), kPipelineStages));
  EXPECT_THAT(rows("SELECT dp_index, pp_index, tp_index FROM cluster_step WHERE rank = 6"),
              ElementsAre("2|1|0"));
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("imbalance: the stage of ranks 4-7 works 1.50 times as long as the lighter "
                                  "stages, which wait for it (compute; 1 of 1 step)"));
  EXPECT_THAT(last.out, HasSubstr("slow link 6 -> 7"));
}

TEST_F(ProfileCluster, WithoutMetadataTheTrafficTellsPeersAndPositions) {
  write_pipeline(false);
  const json found = cluster();
  EXPECT_TRUE(has(found, kPipelineFindings));
  EXPECT_EQ(found.at("stages"), json::array());
}

TEST_F(ProfileCluster, OnlyMetadataKeepsTheLinksToAMissingRank) {
  for (const bool has_metadata : {false, true}) {
    write_pipeline(has_metadata);
    std::filesystem::remove_all(scratch.path("in/7_ascend_pt"));
    EXPECT_TRUE(has(imported().at("warnings"), R"([{"code": "partial_cluster", "path": null}])"));
    EXPECT_EQ(rows("SELECT * FROM link WHERE target = 7").empty(), !has_metadata);
  }
}

TEST_F(ProfileCluster, EachCaptureIsAClusterOfItsOwn) {
  for (const int rank : {0, 1}) {
    write_rank(rank, "in/a");
    write_rank(rank, "in/b", rank * 30);
  }
  EXPECT_TRUE(has(imported("in --cluster-output out").at("clusters"),
                  R"([{"origin": "derived", "slow_ranks": []}, {"slow_ranks": [{"rank": 1}]}])"));
  EXPECT_THAT(scratch.list("out"), ElementsAre("pytorch_0", "pytorch_1"));
}

TEST_F(ProfileCluster, ARankIsSlowFromFivePercentOfComputingOrFifteenOfIdling) {
  for (int rank = 0; rank < 3; ++rank) write_steps(rank, {{}, {}});
  const auto expect = [&](const std::vector<StepUs>& steps, std::string_view slow_ranks) {
    write_steps(3, steps);
    std::filesystem::remove_all(scratch.path("store"));
    EXPECT_TRUE(has(cluster().at("slow_ranks"), slow_ranks)) << slow_ranks;
  };
  expect({{849.999, 300, 349.999}, {800, 350.001, 900}}, "[]");
  expect({{}, {850}},
         R"([{"rank": 3, "delay_ns": 50000, "ratio": 1.05, "cause": "compute", "steps": ["10"]}])");
  expect({{800, 350, 350}, {800, 100, 450}},
         R"([{"rank": 3, "delay_ns": 400000, "ratio": 1.2, "cause": "host", "steps": ["9", "10"]}])");
  expect({{950, 350, 350}}, R"([{"delay_ns": 300000, "ratio": 1.3, "cause": "compute", "steps": ["9"]}])");
}

TEST_F(ProfileCluster, OneHealthyRankOfFourIsReferenceEnough) {
  for (int rank = 0; rank < 4; ++rank) write_steps(rank, {{800.0 + 100 * rank}});
  EXPECT_TRUE(has(cluster().at("slow_ranks"), R"([{"rank": 3}, {"rank": 2}, {"rank": 1}])"));
}

TEST_F(ProfileCluster, ALinkIsSlowUnderSeventyPercentOfItsLike) {
  for (const int rank : {0, 1}) write_steps(rank, {{}});
  write(0, "../profiler_metadata.json",
        R"({"parallel_group_info": {"g": {"group_name": "dp", "global_ranks": [0, 1]}}})");
  const auto slow_links = [&](const json& fast, const json& other) {
    json matrix;
    matrix["step9"]["collective"]["allreduce-total@" + hash_of("g")] = {{"0-1", fast}, {"1-0", other}};
    matrix["step9"]["collective"]["allreduce-bottom1@" + hash_of("g")] = {{"0-1", link_of(100, 900)}};
    write(0, "communication_matrix.json", matrix.dump());
    std::filesystem::remove_all(scratch.path("store"));
    return cluster().at("slow_links");
  };
  EXPECT_TRUE(has(slow_links(link_of(100, 1), link_of(69.9, 1)),
                  R"([{"src": 1, "dst": 0, "gb_per_s": 69.9, "typical_gb_per_s": 100}])"));
  EXPECT_EQ(slow_links(link_of(100, 1), link_of(50, 1)).size(), 1U);
  for (const json& other : {link_of(70, 1), link_of(49.9, 1), link_of(100, 9, "RDMA")})
    EXPECT_TRUE(has(slow_links(link_of(100, 1), other), "[]")) << other;
  EXPECT_TRUE(has(slow_links(link_of(1.5, 1), link_of(0.99, 9)), "[]"));
}

TEST_F(ProfileCluster, ItsTextOutputGivesTheSameFindings) {
  write_pipeline();
  imported("in --cluster-output out");
  const std::string folder = "out/cluster_analysis_output/";
  EXPECT_THAT(scratch.list(folder),
              ElementsAre("cluster_communication.json", "cluster_communication_matrix.json",
                          "cluster_step_trace_time.csv", "communication_group.json"));
  EXPECT_THAT(
      scratch.read(folder + "cluster_step_trace_time.csv"),
      testing::ContainsRegex("^Step,Type,Index,Computing,Communication,Free,DP Index,PP Index,TP Index.*"
                             "9,stage,\"\\(0, 1, 2, 3\\)\",1000[.0]*,500[.0]*,200[.0]*,NA,NA,NA"));
  const json calls = json::parse(scratch.read(folder + "cluster_communication.json"));
  EXPECT_TRUE(has(calls.at("(4, 5, 6, 7)").at("step9").at("Total Op Info@" + hash_of("dp4")).at("5"),
                  R"json({"Communication Time Info": {"Elapse Time(ms)": 8, "Wait Time Ratio": 0.25}})json"));
  const json found = cluster("out");
  EXPECT_EQ(found.at("origin"), "imported");
  EXPECT_TRUE(has(found, kPipelineFindings));
  EXPECT_TRUE(has(found.at("stages"), kPipelineStages));
}

TEST_F(ProfileCluster, ItsDatabaseOutputGivesTheSameFindings) {
  for (int rank = 0; rank < 2; ++rank) {
    name_rank(std::to_string(rank), rank);
    write_database(write_output(std::to_string(rank), "analysis.db", ""), fmt::format(R"(
        CREATE TABLE StepTraceTime (step, computing, communication, free);
        INSERT INTO StepTraceTime VALUES ('9', 800 + 200 * {0}, 500, 200);
        CREATE TABLE CommAnalyzerTime (hccl_op_name, group_name, elapse_time, step, type);
        INSERT INTO CommAnalyzerTime VALUES ('hcom_allReduce__1', '18446744073709551615', 4, 'step9',
          'collective');
        CREATE TABLE CommAnalyzerMatrix (hccl_op_name, group_name, src_rank, dst_rank, transport_type,
                                         transit_size, transit_time, step, type, op_name);
        INSERT INTO CommAnalyzerMatrix SELECT 'allreduce-total', '18446744073709551615', '{0}', column1,
          column2, 20, 1 + 3 * {0}, 'step9', 'collective', ''
          FROM (VALUES ({0}, 'LOCAL'), (1 - {0}, 'HCCS')))",
                                                                                      rank));
  }
  const std::string_view findings = R"({"ranks": [0, 1], "groups": [[0, 1]], "slow_stages": [],
      "slow_ranks": [{"rank": 1, "delay_ns": 200000, "ratio": 1.2, "steps": ["9"]}],
      "slow_links": [{"src": 1, "dst": 0, "gb_per_s": 5, "typical_gb_per_s": 20, "steps": ["9"]}]})";
  EXPECT_TRUE(has(cluster("in --cluster-output out"), findings));
  EXPECT_THAT(scratch.list("out/cluster_analysis_output"), ElementsAre("cluster_analysis.db"));
  EXPECT_TRUE(has(cluster("out/cluster_analysis_output/cluster_analysis.db"), findings));
  EXPECT_THAT(rows("SELECT rank, group_hash, elapsed_ns FROM imported_communication WHERE name LIKE 'hcom%'"),
              UnorderedElementsAre("0|18446744073709551615|4000000", "1|18446744073709551615|4000000"));
}

TEST_F(ProfileCluster, AnOutputThatLacksARankBesideItDoesNotHideThatRank) {
  for (const int rank : {0, 1}) write_steps(rank, {{}});
  imported("in --cluster-output in");
  EXPECT_TRUE(has(imported(), R"({"clusters": [{"origin": "imported"}], "warnings": []})"));
  write_steps(2, {{.computing = 1200}});
  EXPECT_TRUE(has(imported(), R"({"clusters": [{"origin": "derived", "slow_ranks": [{"rank": 2}]},
                                               {"origin": "imported", "ranks": [0, 1]}],
                                  "warnings": [{"code": "stale_cluster_output", "path": null}]})"));
}

TEST_F(ProfileCluster, AnOutputNeverHidesTheRunThatReplacedItsOwn) {
  for (const int rank : {0, 1, 2}) write_steps(rank, {{}});
  imported("in --cluster-output in");
  std::filesystem::remove_all(scratch.path("in/2_ascend_pt"));
  write_steps(1, {{.computing = 1200}});
  EXPECT_TRUE(has(imported(), R"({"clusters": [{"origin": "derived", "slow_ranks": [{"rank": 1}]},
                                               {"origin": "imported", "ranks": [0, 1, 2]}],
                                  "warnings": [{"code": "stale_cluster_output"}]})"));
  EXPECT_THAT(rows("SELECT DISTINCT entry FROM cluster_rank WHERE cluster = 2"), ElementsAre("-"));
  // The old rank 2 has no part in the mean either.
  ASSERT_EQ(run("profile-import in -o store"), 0) << last;
  EXPECT_THAT(last.out, testing::ContainsRegex("9 +1.70 ms +1.00 ms"));
}

TEST_F(ProfileCluster, AnOutputCoversOnlyTheCaptureThatItWasMadeFrom) {
  const auto write_capture = [&](std::string_view time, int extra_us) {
    for (const int rank : {0, 1}) {
      const std::string name = fmt::format("r{}_{}", rank, time);
      name_rank(name, rank);
      write_output(name, "step_trace_time.csv",
                   fmt::format("Step,Computing,Communication,Free\n9,{},500,200\n", 800 + rank * extra_us));
    }
  };
  write_capture("20250108000000", 0);
  imported("in --cluster-output in");
  write_capture("20250101000000", 200);
  EXPECT_TRUE(has(imported(), R"({"clusters": [{"origin": "imported"}, {"slow_ranks": [{"ratio": 1.2}]}],
                                  "warnings": []})"));
  write_capture("20250115000000", 400);
  EXPECT_TRUE(has(imported(), R"({"warnings": [{"code": "stale_cluster_output"}], "clusters": [
      {"slow_ranks": [{"ratio": 1.2}]}, {"slow_ranks": [{"ratio": 1.4}]}, {"origin": "imported"}]})"));
}

TEST_F(ProfileCluster, WithoutStepsTheClocksTellWhetherAnOutputIsStale) {
  for (const int rank : {0, 1}) write_rank(rank);
  imported("in --cluster-output in");
  std::filesystem::remove(scratch.path("in/cluster_analysis_output/cluster_step_trace_time.csv"));
  for (const auto& [start_us, clusters] :
       {std::pair(1736412474725000, 1U), std::pair(1737000000000000, 2U)}) {
    for (const char* name : {"r0", "r1"})
      write_output(name, "trace_view.json", fmt::format(R"([{{"ph":"X","ts":{},"dur":900}}])", start_us));
    EXPECT_EQ(imported().at("clusters").size(), clusters);
  }
}

TEST_F(ProfileCluster, ReadsTheTablesOfEarlierOutputs) {
  write_database("in/cluster_analysis_output/cluster_analysis.db", R"sql(
      CREATE TABLE ClusterStepTraceTime (step, type, "index", computing, communication, free);
      INSERT INTO ClusterStepTraceTime VALUES ('1', 'rank', '0', 800, 500, 200),
        ('1', 'rank', '1', 900, 400, 200), ('1', 'stage', '(1, 0)', 900, 500, 200);
      CREATE TABLE CommunicationGroup (type, rank_set);
      INSERT INTO CommunicationGroup VALUES ('collective', '(1,0)');
      CREATE TABLE ClusterCommAnalyzerMatrix (rank_set, step, hccl_op_name, group_name, src_rank, dst_rank,
                                              transport_type, transit_size, transit_time, bandwidth);
      INSERT INTO ClusterCommAnalyzerMatrix VALUES ('(1,0)', 'step1', 'allreduce-total', '7', 0.0, '1',
        'HCCS', 8, 4, 2), ('(1,0)', 'step1', 'allreduce-total', '7', 1.0, '0', 'HCCS', 8, 1, 8))sql");
  EXPECT_TRUE(
      has(imported(), R"({"ranks": [], "clusters": [{"ranks": [0, 1], "stages": [[0, 1]], "groups": [[0, 1]],
      "slow_ranks": [{"rank": 1, "ratio": 1.1}], "slow_links": [{"src": 0, "dst": 1, "gb_per_s": 2}]}]})"));
}

TEST_F(ProfileCluster, MsprofsFlatMatrixIsSampled) {
  for (const int rank : {0, 1}) {
    const std::string folder = fmt::format("in/PROF_{}/", rank);
    json matrix;
    matrix["hcom_broadcast__9@7"][fmt::format("{0}-{0}", rank)] = link_of(1, 1, "LOCAL");
    for (const int ms : {2, 1, 8, 5})
      matrix[fmt::format("hcom_reduceScatter__{}@7", ms)][fmt::format("{}-{}", rank, 1 - rank)] =
          link_of(40, ms);
    scratch.write(folder + "device_0/info.json.0", json{{"rank_id", rank}}.dump());
    scratch.make_folder(folder + "mindstudio_profiler_output");
    scratch.write(folder + "analyze/communication_matrix.json", matrix.dump());
    scratch.write(folder + "analyze/communication.json",
                  R"json({"hcom_Recv__1@8": {"Communication Time Info": {"Elapse Time(ms)": 1}}})json");
  }
  imported();
  EXPECT_THAT(
      rows("SELECT name, operator, gb_per_s FROM link WHERE source = 1 AND target = 0"),
      UnorderedElementsAre(
          "reduce-top1|hcom_reduceScatter__1|40.0", "reduce-middle|hcom_reduceScatter__5|8.0",
          "reduce-bottom1|hcom_reduceScatter__8|5.0", "reduce-bottom2|hcom_reduceScatter__5|8.0",
          "reduce-bottom3|hcom_reduceScatter__2|20.0", "reduce-total|-|10.0", "Total Op Info|-|10.0"));
  EXPECT_THAT(rows("SELECT DISTINCT step, class FROM communication"), ElementsAre("-|p2p"));
}

}  // namespace
}  // namespace ascendtool::test
