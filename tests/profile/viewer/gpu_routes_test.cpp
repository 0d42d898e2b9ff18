// These tests view what has no kernel table of its own: GPU traces, and operator statistics.

#include <fmt/core.h>

#include "profile/gpu_traces.h"
#include "profile/viewer/viewer_fixture.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class ViewerGpu : public ViewerTest {
 protected:
  ViewerGpu() {
    for (int rank = 0; rank < 4; ++rank)
      scratch.write(fmt::format("in/{}.json", rank), GpuTrace{rank, rank == 2 ? 400 : 200}.json());
  }
};

TEST_F(ViewerGpu, EveryTabHasItsData) {
  import(true);
  open();
  EXPECT_TRUE(has(ask("profile"),
                  R"({"tabs":["summary","advice","timeline","operator","memory","communication","sql"]})"));
  EXPECT_THAT(table(R"({"kind":"operators","card":1,"by":"type"})"),
              ElementsAre(kHeader, StartsWith("aten::addmm|2|400000|"), StartsWith("aten::mm|2|200000|")));
  EXPECT_THAT(table(R"({"kind":"allocations","card":1})"),
              ElementsAre(kHeader, StartsWith("aten::linear|512|"), StartsWith("aten::linear|512|")));
  EXPECT_THAT(table(R"({"kind":"rank_steps","cluster":1,"rank":2})"),
              ElementsAre(kHeader, StartsWith("5|1000000|100000|500000|"), StartsWith("6|1000000|")));
  EXPECT_THAT(table(R"({"kind":"rank_calls","cluster":1})").at(1), StartsWith("0|2|1000000|-|-|-|-|"));
  EXPECT_THAT(table(R"({"kind":"calls","cluster":1})"),
              ElementsAre(kHeader, "nccl_allReduce__5_0|5|4|500000|300000|200000|2",
                          "nccl_allReduce__6_0|6|4|500000|300000|200000|2"));
}

TEST_F(ViewerGpu, ASummaryHasOnlyTheSlicesOfItsRole) {
  import_and_open();
  EXPECT_THAT(table(R"({"kind":"summary","card":1,"of":"hardware"})"),
              ElementsAre(kHeader, StartsWith("ncclDev"), StartsWith("void cutlass"), StartsWith("Memcpy")));
  EXPECT_THAT(table(R"({"kind":"summary","card":1,"of":"cann"})"),
              ElementsAre(kHeader, StartsWith("cudaLaunchKernel|"), StartsWith("cudaMemcpyAsync|")));
  EXPECT_THAT(table(R"({"kind":"summary","card":1,"of":"python"})"),
              testing::Each(testing::Not(StartsWith("cuda"))));
}

using ViewerStatistics = ViewerTest;

TEST_F(ViewerStatistics, TheOperatorTabFallsBackOnThem) {
  write_output("a", "op_statistic.csv",
               "OP Type,Core Type,Count,Total Time(us),Min Time(us),Max "
               "Time(us)\nCast,AI_CORE,2,6.0,2,4.0\nCast,AI_CPU,1,9.0,9,9.0\nhcom_send_,HCCL,1,5.0,5,5.0\n");
  import_and_open();
  EXPECT_THAT(table(R"({"kind":"operators","card":1,"by":"type"})"),
              ElementsAre(kHeader, "Cast|3|15000|1|5000|9000|2000"));
}

}  // namespace
}  // namespace ascendtool::test
