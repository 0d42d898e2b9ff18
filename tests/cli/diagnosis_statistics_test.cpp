// How much evidence a dump of statistics needs before a node is named.

#include "cli/diagnosis_fixture.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST_F(Diagnosis, StatisticsTakeAnyLowMinimumForTheGoldensMask) {
  const auto calls = [](double largest, double least) {
    return Calls{chain({1}).front(),
                 {layer(1), "", forward_entry("", tensor_item({largest, least, least / 2, -least}))}};
  };
  write_both(calls(3, -65504), calls(3, -3e38));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "none");
  write_both(calls(-65504, -65504), calls(-3e38, -3e38));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "none");
  // These have no mask, a mask that hides every position, and a wrong maximum beside the mask.
  for (const auto& [largest, least] : {std::pair(3.0, -3.0), {-3e38, -3e38}, {30.0, -3e38}}) {
    write_both(calls(largest, least), calls(3, -3e38));
    ASSERT_EQ(compare(), 0) << last;
    EXPECT_EQ(result()["first_divergence"], layer(1)) << largest;
  }
}

TEST_F(Diagnosis, StatisticsNameNoNodeOnWeakEvidenceButSayWhatToDump) {
  const auto calls = [](double largest) {
    return Calls{chain({1}, "torch.bfloat16").front(),
                 {layer(1), "", forward_entry("", tensor_item({largest, -1, 0, 2, "torch.bfloat16"}))}};
  };
  write_both(calls(1.04), calls(1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "none");
  EXPECT_THAT(result()["tensor_dump_config"]["tensor"]["list"], ElementsAre(layer(1)));
  for (const auto& [folder, ranks] : {std::pair("proc77", "[]"), {"rank3", "[3]"}}) {
    for (const std::string side : {"t", "g"})
      write(fmt::format("{}{}/step0/{}", side, folder, folder), calls(side == "t" ? 1.04 : 1));
    ASSERT_EQ(run(fmt::format("compare -tp t{} -gp g{} -o out --json", folder, folder)), 0) << last;
    EXPECT_EQ(result()["tensor_dump_config"]["rank"].dump(), ranks);
  }
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr(R"({"task":"tensor")"));
  write_both(calls(1.2), calls(1));
  ASSERT_EQ(compare("--fail-on divergence"), 1) << last;
  EXPECT_EQ(result()["first_divergence"], nullptr);
  EXPECT_EQ(result()["inconclusive"], true);
  write_both(calls(1.5), calls(1));
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, Not(HasSubstr(R"({"task":"tensor")")));
}

TEST_F(Diagnosis, StatisticsNameNoNodeThatAnEarlierFaultMayHaveSpoiled) {
  const auto calls = [](double largest, double gain) {
    return Calls{
        chain({1}, "torch.bfloat16").front(),
        {layer(1), "", forward_entry("", tensor_item({largest, -1, 0, 2, "torch.bfloat16"}))},
        {layer(2), "", forward_entry("", tensor_item({gain, -gain, 0, 2 * gain, "torch.bfloat16"}))}};
  };
  const auto answer_for = [&](double largest, double gain) {
    write_both(calls(largest, gain), calls(1, 1));
    EXPECT_EQ(compare("--fail-on divergence"), 1) << last;
    return result()["inconclusive"] == true ? "inconclusive"
                                            : result()["first_divergence"].get<std::string>();
  };
  EXPECT_EQ(answer_for(1.004, 1.15), layer(2));
  EXPECT_EQ(answer_for(1.03, 1.15), "inconclusive");
  EXPECT_EQ(answer_for(1.03, 1.5), layer(2));
  EXPECT_EQ(answer_for(1.1, 3), "inconclusive");
}

}  // namespace
}  // namespace ascendtool::test
