// Summary and Communication.

#include <fmt/core.h>

#include <filesystem>

#include "profile/viewer/viewer_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::SizeIs;

constexpr int kRanks = 4;
constexpr int kSlowRank = 2;

json call(std::int64_t end_us, int elapsed_us) {
  const json carried{{"Transit Size(MB)", 0.2}, {"Transit Time(ms)", 0.01}};
  return {{"Communication Time Info",
           {{"Start Timestamp(us)", kEpochNs / 1000 + end_us - elapsed_us},
            {"Elapse Time(ms)", elapsed_us / 1000.0},
            {"Transit Time(ms)", 0.01},
            {"Wait Time(ms)", (elapsed_us - 10) / 1000.0}}},
          {"Communication Bandwidth Info", {{"HCCS", carried}, {"SDMA", carried}}}};
}

/// Four ranks in the group 77, of which rank 2 computes for 60 us longer in step 1, and rank 3 has a clock
/// that is 1 ms ahead. Each sends 10 MB to the next, rank 1 at a quarter of the others' speed. Ranks 0 and 1
/// also have the point-to-point group 88. Only on rank 2 do the calls put step 2's preparing time inside
/// step 1.
class ViewerCluster : public ViewerTest {
 protected:
  void write_member(int rank, const std::string& folder) const {
    const std::string root = fmt::format("{}/r{}_ascend_pt/", folder, rank);
    const std::string output = root + "ASCEND_PROFILER_OUTPUT/";
    const int late_us = rank == kSlowRank ? 60 : 0;
    const int lead_us = rank == 3 ? 1000 : 0;
    scratch.write(fmt::format("{}profiler_info_{}.json", root, rank), "{}");
    scratch.write(
        output + "step_trace_time.csv",
        fmt::format("Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Preparing\n"
                    "1,{0},{1},0,{1},20,0\n2,100,30,10,40,20,4\n",
                    100 + late_us, 80 - late_us));
    json calls{{"step1", {{"collective", {{"allReduce@77", call(200 + lead_us, 80 - late_us)}}}}},
               {"step2", {{"collective", {{"allGather@77", call(400 + lead_us, 40)}}}}}};
    if (rank < 2) calls["step2"]["p2p"]["send@88"] = call(500, 10 + 20 * rank);
    scratch.write(output + "communication.json", calls.dump());
    json links;
    const auto link = [&](int target, const char* transport, double ms) {
      links[fmt::format("{}-{}", rank, target)] = {
          {"Transport Type", transport}, {"Transit Size(MB)", 10}, {"Transit Time(ms)", ms}};
    };
    link(rank, "LOCAL", 0.1);
    link((rank + 1) % kRanks, "HCCS", rank == 1 ? 2 : 0.5);
    scratch.write(output + "communication_matrix.json",
                  json{{"step1", {{"collective", {{"allreduce-total@77", links}}}}},
                       {"step2", {{"collective", {{"allgather-total@77", links}}}}}}
                      .dump());
  }

  void write_cluster(const std::string& folder = "in") const {
    for (int rank = 0; rank < kRanks; ++rank) write_member(rank, folder);
  }

  /// As msprof-analyze would, beside the ranks.
  void analyse(const std::string& folder) {
    std::filesystem::remove_all(scratch.path(folder + "/cluster_analysis_output"));
    ASSERT_EQ(run(fmt::format("profile-import {0} -o other --replace --cluster-output {0}", folder)), 0)
        << last;
  }

  void open_cluster() {
    write_cluster();
    import_and_open();
  }
};

TEST_F(ViewerCluster, SumsUpTheStepsAndNamesWhatIsSlow) {
  open_cluster();
  EXPECT_TRUE(has(ask("profile"), R"({"tabs":["summary","advice","communication","sql"], "origin_ns":null,
                                      "clusters":[{"cluster":1, "label":"pytorch capture 0", "ranks":4}]})"));
  const json cluster = ask("cluster", R"({"cluster":1})");
  EXPECT_TRUE(has(cluster, R"({"origin":"derived", "ranks":[0,1,2,3], "cards":[1,2,3,4], "duration_ns":354000,
    "steps":[{"step":"1", "longest_ns":200000, "computing_ns":115000, "exposed_ns":65000, "free_ns":19000},
             {"step":"2", "longest_ns":154000, "preparing_ns":4000}],
    "findings":[
      {"kind":"rank", "ranks":[2], "delay_ns":60000, "ratio":1.5172, "cause":"compute", "steps":["1"], "judged_steps":2},
      {"kind":"link", "source":1, "target":2, "transport":"HCCS", "gb_per_s":5, "typical_gb_per_s":20}]})"));
  EXPECT_EQ(cluster["data_bytes"], std::filesystem::file_size(scratch.path("store/catalogue.db")));
}

TEST_F(ViewerCluster, SplitsTheTimeOfRanksAndSteps) {
  open_cluster();
  EXPECT_THAT(
      table(R"({"kind":"rank_times","cluster":1})", R"(,"sort":{"column":4,"descending":true},"limit":2)"),
      ElementsAre("rank|stage|total_ns|preparing_ns|pure_computing_ns|overlapped_ns|exposed_ns|free_ns|"
                  "computing_ns|communication_ns",
                  "2|-|175000|2000|125000|5000|25000|18000|130000|30000",
                  "0|-|177000|2000|95000|5000|55000|20000|100000|60000"));
  EXPECT_THAT(table(R"({"kind":"rank_times","cluster":1,"step":"2"})", R"(,"limit":1)"),
              ElementsAre(kHeader, "0|-|154000|4000|90000|10000|30000|20000|100000|40000"));
  EXPECT_THAT(table(R"({"kind":"rank_steps","cluster":1,"rank":2})"),
              ElementsAre(kHeader, "1|196000|0|160000|0|20000|16000|160000|20000",
                          "2|154000|4000|90000|10000|30000|20000|100000|40000"));
}

TEST_F(ViewerCluster, ListsGroupsAndSumsTheirLinks) {
  open_cluster();
  EXPECT_TRUE(has(ask("cluster/groups", R"({"cluster":1})"), R"({"steps":["1","2"], "groups":[
    {"group":"88", "ranks":[0,1], "is_p2p":true, "calls":1, "links":0},
    {"group":"77", "id":"", "name":"", "ranks":[0,1,2,3], "is_p2p":false, "calls":2}]})"));
  EXPECT_TRUE(has(ask("cluster/matrix", R"({"cluster":1})"), R"({
    "names":["Total Op Info","allgather-total","allreduce-total"], "ranks":[0,1,2,3], "transports":["LOCAL","HCCS"],
    "source":[0,0,1,1,2,2,3,3], "target":[0,1,1,2,2,3,0,3], "transport":[0,1,0,1,0,1,1,0],
    "dur_ns":[200000,1000000,200000,4000000,200000,1000000,1000000,200000],
    "gb_per_s":[100,20,100,5,100,20,20,100]})"));
  const json one = ask("cluster/matrix", R"({"cluster":1,"group":"77","step":"2","name":"allgather-total"})");
  EXPECT_TRUE(has(one, R"({"names":["Total Op Info","allgather-total"]})"));
  EXPECT_EQ(one["bytes"], json(std::vector(8, 10'000'000)));
  EXPECT_TRUE(has(ask("cluster/matrix", R"({"cluster":1,"step":"9"})"), R"({"names":[], "source":[]})"));
}

TEST_F(ViewerCluster, TabulatesCalls) {
  open_cluster();
  EXPECT_THAT(table(R"({"kind":"calls","cluster":1,"group":"77","step":"1"})"),
              ElementsAre("name|step|ranks|longest_ns|shortest_ns|spread_ns|last_rank",
                          "allReduce|1|4|80000|20000|60000|2"));
  EXPECT_THAT(
      table(R"({"kind":"rank_calls","cluster":1,"group":"77"})", R"(,"offset":1,"limit":2)"),
      ElementsAre("rank|count|elapsed_ns|transit_ns|sync_ns|wait_ns|idle_ns|wait_ratio|sync_ratio|"
                  "sdma_gb_per_s|rdma_gb_per_s",
                  "1|2|120000|20000|0|100000|0|0.8333|0|20|-", "2|2|60000|20000|0|40000|0|0.6667|0|20|-"));
  EXPECT_THAT(table(R"({"kind":"rank_calls","cluster":1,"name":"send"})"), SizeIs(1 + 2));
}

TEST_F(ViewerCluster, FollowsTheSlowRankToItsLateCalls) {
  write_output("r2", "trace_view.json", Trace().slice("allReduce", 180'000, 20'000).text());
  open_cluster();
  EXPECT_TRUE(has(ask("cluster/slowest", R"({"cluster":1,"group":"77"})"), R"({"is_judged":true, "cards":[
    {"rank":2, "card":3, "elapsed_ns":60000, "late_ns":60000, "calls":[
      {"name":"allReduce", "step":"1", "raw_ns":"1700000000000180000", "elapsed_ns":20000, "late_ns":60000}]}]})"));
  EXPECT_TRUE(
      has(ask("cluster/slowest", R"({"cluster":1,"group":"88"})"), R"({"is_judged":false, "cards":[]})"));
  const json late = page(R"({"kind":"late_calls","cluster":1,"rank":2})");
  EXPECT_TRUE(has(late, R"({"rows":[["allReduce","1","77",60000,20000,80000]]})"));
  EXPECT_TRUE(has(ask("slice/locate", late["places"][0].dump()), R"({"card":3, "name":"allReduce"})"));
  EXPECT_EQ(page(R"({"kind":"rank_calls","cluster":1,"name":"allReduce"})")["places"][2], late["places"][0]);
}

TEST_F(ViewerCluster, DrawsTheCallsOfEachRankAndAlignsThem) {
  open_cluster();
  EXPECT_TRUE(has(ask("cluster/rows", R"({"cluster":1, "group":"77", "ranks":[2,3], "width":1000})"), R"({
    "extent":{"from_ns":0, "to_ns":1280000}, "call_span":null,
    "calls":[{"name":"allReduce", "step":"1"}, {"name":"allGather", "step":"2"}], "rows":[
      {"rank":2, "card":3, "origin_ns":"1700000000000120000", "calls":[60000,20000,0,1, 240000,40000,1,1]},
      {"rank":3, "origin_ns":"1700000000000120000", "calls":[1000000,80000,0,1, 1240000,40000,1,1]}]})"));
  EXPECT_TRUE(has(ask("cluster/rows", R"({"cluster":1, "group":"77", "ranks":[3], "width":1,
                    "align_on":{"step":"1", "name":"allReduce"}, "call":{"step":"2", "name":"allGather"}})"),
                  R"({"extent":{"from_ns":0, "to_ns":280000}, "call_span":{"from_ns":240000, "to_ns":280000},
                      "rows":[{"origin_ns":"1700000000001120000", "calls":[0,280000,0,2]}]})"));
}

TEST_F(ViewerCluster, DrawsCallsWhoseTimesAreDamaged) {
  write_cluster();
  const json damaged = call(200, -50);
  write_output("r0", "communication.json", json{{"step1", {{"collective", {{"alone@99", damaged}}}}}}.dump());
  import_and_open();
  EXPECT_TRUE(has(ask("cluster/rows", R"({"cluster":1, "group":"99", "ranks":[0], "width":10})"),
                  R"({"rows":[{"calls":[0,0,0,1]}]})"));
}

TEST_F(ViewerCluster, OpensAnAnalysisAlone) {
  write_cluster("run");
  analyse("run");
  scratch.make_folder("in");
  std::filesystem::rename(scratch.path("run/cluster_analysis_output"),
                          scratch.path("in/cluster_analysis_output"));
  import_and_open();
  EXPECT_TRUE(has(ask("profile"), R"({"tabs":["summary","advice","communication","sql"], "cards":[]})"));
  EXPECT_TRUE(has(
      ask("cluster", R"({"cluster":1})"),
      R"({"origin":"imported", "cards":[null,null,null,null], "findings":[{"ranks":[2]}, {"source":1}]})"));
  EXPECT_THAT(table(R"({"kind":"calls","cluster":1,"group":"77","step":"1"})"),
              ElementsAre(kHeader, "allReduce|1|4|80000|20000|60000|2"));
}

TEST_F(ViewerCluster, SumsTheLinksOfAGroupThatAnOlderAnalysisGaveNoTotal) {
  const auto link = [](int mb) {
    return json{{"0-1", {{"Transport Type", "HCCS"}, {"Transit Size(MB)", mb}, {"Transit Time(ms)", 1}}}};
  };
  const json links{{"a-total@77", link(1)},
                   {"a-top1@77", link(1)},
                   {"b-total@77", link(2)},
                   {"c-total@88", link(4)},
                   {"Total Op Info", link(7)}};
  scratch.write("in/cluster_analysis_output/cluster_communication_matrix.json",
                json{{"(0, 1)", {{"step1", links}}}}.dump());
  import_and_open();
  EXPECT_TRUE(has(
      ask("cluster/matrix", R"({"cluster":1,"group":"77"})"),
      R"({"names":["Total Op Info","a-top1","a-total","b-total"], "bytes":[3000000], "gb_per_s":[1.5]})"));
  EXPECT_TRUE(has(ask("cluster/matrix", R"({"cluster":1})"), R"({"bytes":[7000000]})"));
}

TEST_F(ViewerCluster, GivesEachImportedClusterTheRanksBesideIt) {
  for (const std::string folder : {"in/a", "in/b"}) {
    write_cluster(folder);
    analyse(folder);
  }
  import_and_open();
  EXPECT_TRUE(has(ask("cluster", R"({"cluster":1})"), R"({"cards":[1,2,3,4]})"));
  EXPECT_TRUE(has(ask("cluster", R"({"cluster":2})"), R"({"cards":[5,6,7,8]})"));
}

TEST_F(ViewerCluster, ShowsAnAnalysisThatWasImportedAgain) {
  write_cluster();
  analyse("in");
  import_and_open();
  EXPECT_THAT(ask("cluster", R"({"cluster":1})")["steps"], SizeIs(2));
  scratch.write("in/cluster_analysis_output/cluster_step_trace_time.csv",
                "Step,Type,Index,Computing,Communication,Free\n7,rank,0,1,1,1\n");
  import();
  EXPECT_EQ(ask("status")["revision"], 2);
  EXPECT_TRUE(has(ask("cluster", R"({"cluster":2})"), R"({"steps":[{"step":"7"}]})"));
}

}  // namespace
}  // namespace ascendtool::test
