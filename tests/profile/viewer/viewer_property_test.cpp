// Random traces and tables, against the plainest way to the same answer.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/clocks.h"
#include "profile/viewer/viewer_fixture.h"
#include "tensor/dice.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using Numbers = std::vector<std::int64_t>;

constexpr int kWindows = 25;

/// With both ends.
struct Span {
  std::int64_t first = 0;
  std::int64_t last = 0;

  bool touches(Span other) const { return first <= other.last && other.first <= last; }
  bool holds(Span other) const { return first <= other.first && other.last <= last; }
  Span widened(std::int64_t by) const { return {first - by, last + by}; }
};

struct Slice : Span {
  std::string name;
};

struct Window : Span {
  std::int64_t width = 1;

  std::int64_t pixel() const { return (last - first) / width + 1; }
  std::string members() const { return fmt::format(R"("from_ns":{},"to_ns":{})", first, last); }
};

/// From all of the time down to a few nanoseconds.
Window random_window(Dice& dice, std::int64_t end_ns) {
  const std::int64_t length = end_ns >> dice.pick({0, 0, 1, 2, 4, 7, 12});
  const std::int64_t first = dice.between(0, end_ns - length);
  return {{first, first + length}, dice.pick({1, 7, 60, 500})};
}

/// Whether one of the spans, which are in order, holds it.
bool is_covered(Span span, const std::vector<Span>& spans) {
  const auto reaching = std::ranges::lower_bound(spans, span.last, {}, &Span::last);
  return reaching != spans.end() && reaching->holds(span);
}

/// `drawn` has all of `real` that lies in the window, and nothing that is far from any of it.
void expect_cover(const Numbers& drawn, const std::vector<Slice>& real, const Window& window) {
  std::vector<Span> spans;
  for (std::size_t i = 0; i < drawn.size(); i += 2) spans.push_back({drawn[i], drawn[i + 1]});
  EXPECT_LE(std::ssize(spans), window.width + 1);
  std::vector<Span> near;
  for (const Slice& slice : real) {
    const Span wide = slice.widened(3 * window.pixel());
    if (near.empty() || near.back().last < wide.first) near.push_back(wide);
    near.back().last = std::max(near.back().last, wide.last);
    if (!slice.touches(window)) continue;
    ASSERT_TRUE(is_covered({std::max(slice.first, window.first), std::min(slice.last, window.last)}, spans));
  }
  for (const Span span : spans) ASSERT_TRUE(is_covered(span, near)) << span.first << " to " << span.last;
}

/// The runs of a row stand for each slice in the window once, and are exact where they stand for one.
void expect_runs(const Numbers& packed, const std::vector<Slice>& row, const Window& window) {
  EXPECT_LE(std::ssize(packed) / 4, 2 * window.width + 4);
  std::vector<Span> runs;
  for (std::size_t i = 0; i < packed.size(); i += 4) {
    const std::int64_t start = (runs.empty() ? 0 : runs.back().last) + packed[i];
    const Span run = runs.emplace_back(Span{start, start + packed[i + 1]});
    const auto first = std::ranges::lower_bound(row, start, {}, &Span::first);
    ASSERT_LE(packed[i + 3], row.end() - first);
    ASSERT_EQ(first->first, run.first);
    ASSERT_EQ(first[packed[i + 3] - 1].last, run.last);
    ASSERT_TRUE(packed[i + 3] == 1 || run.last - run.first <= 4 * window.pixel());
  }
  for (const Slice& slice : row)
    ASSERT_TRUE(!slice.touches(window) || is_covered(slice, runs)) << slice.first;
}

/// Each sample in the window is within the extremes of a column near it, and no extreme is made up. In the
/// outermost pixels, a higher one just outside may stand for it.
void expect_peaks(const Numbers& columns, const std::map<std::int64_t, std::int64_t>& samples,
                  const Window& window) {
  EXPECT_LE(std::ssize(columns) / 4, window.width + 4);
  std::set<std::int64_t> values;
  for (const auto& [ns, value] : samples) values.insert(value);
  for (std::size_t i = 0; i < columns.size(); ++i) ASSERT_TRUE(i % 4 == 0 || values.contains(columns[i]));
  std::size_t first = 0;
  const Span inner = window.widened(-window.pixel());
  for (auto sample = samples.lower_bound(inner.first); sample != samples.end() && sample->first <= inner.last;
       ++sample) {
    const Span near = Span{sample->first, sample->first}.widened(3 * window.pixel());
    while (first < columns.size() && columns[first] < near.first) first += 4;
    Span reached{INT64_MAX, INT64_MIN};
    for (std::size_t i = first; i < columns.size() && columns[i] <= near.last; i += 4)
      reached = {std::min(reached.first, columns[i + 1]), std::max(reached.last, columns[i + 2])};
    ASSERT_TRUE(reached.holds({sample->second, sample->second})) << "the sample at " << sample->first;
  }
}

class ViewerProperty : public ViewerTest, public testing::WithParamInterface<int> {
 protected:
  /// Bursts of slices that nest, overlap and touch, with gaps between. Each has a start of its own, from 0
  /// on. Those named `py` are Python calls.
  std::vector<Slice> random_slices(int count) {
    std::vector<Slice> slices;
    for (std::int64_t ns = 0; std::ssize(slices) < count;
         ns += dice.between(1, dice.one_in(300) ? 50'000 : 30)) {
      const std::int64_t length = dice.one_in(8) ? 0 : dice.between(1, dice.one_in(20) ? 400 : 25);
      slices.push_back({{ns, ns + length}, dice.one_in(50) ? "rare" : dice.pick({"a", "b", "py"})});
    }
    return slices;
  }

  static Trace lane_of(const std::vector<Slice>& slices) {
    Trace trace;
    trace.process("Python", 1).lane("main");
    for (const Slice& slice : slices)
      trace.slice(slice.name, slice.first, slice.last - slice.first,
                  slice.name == "py" ? "python_function" : "");
    return trace;
  }

  void open_trace(const Trace& trace) {
    write_output("a", "trace_view.json", trace.text());
    import_and_open();
  }

  json picture(const Window& window, std::string_view row, std::string_view rest = "") {
    return ask("viewport", fmt::format(R"({{"width":{},"rows":[{{"card":1,{},{}}}]{}}})", window.width,
                                       window.members(), row, rest))["rows"][0];
  }

  Dice dice{static_cast<std::uint64_t>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Seed, ViewerProperty, testing::Values(1, 2, 3));

// There are enough slices for two levels of coarser blocks.
TEST_P(ViewerProperty, PicturesShowEverySliceWithinTheirWidth) {
  const std::vector<Slice> slices = random_slices(36'000);
  open_trace(lane_of(slices));
  const Rows depths = rows("SELECT depth FROM slice ORDER BY start_ns");
  std::map<std::int64_t, std::vector<Slice>> by_depth;
  for (std::size_t i = 0; i < slices.size(); ++i) by_depth[std::stoi(depths.at(i))].push_back(slices[i]);
  std::vector<Slice> hits = slices;
  std::erase_if(hits, [](const Slice& slice) { return slice.name != "rare"; });
  EXPECT_EQ(ask("search", R"({"cards":[1],"search":{"text":"RAR"}})")[0], hits.size());

  for (int i = 0; i < kWindows; ++i) {
    const Window window = random_window(dice, slices.back().last);
    SCOPED_TRACE(fmt::format("{} over {} pixels", window.members(), window.width));
    for (const auto& [depth, row] : by_depth)
      expect_runs(picture(window, fmt::format(R"("kind":"slices","lane":0,"depth":{})", depth))["slices"],
                  row, window);
    const json preview = picture(window, R"("kind":"preview")", R"(,"search":{"text":"rare"})");
    expect_cover(preview["spans"], slices, window);
    expect_cover(preview["hits"], hits, window);
    const json bands = picture(window, R"("kind":"thumbnail","lane":0)")["bands"];
    EXPECT_EQ(bands.size(), std::min<std::size_t>(by_depth.size(), 6));
    for (const json& band : bands) EXPECT_LE(band.size() / 4, 2 * window.width + 4);
  }
}

TEST_P(ViewerProperty, CurvesKeepEveryPeak) {
  std::map<std::int64_t, std::int64_t> samples;
  Trace trace;
  std::string records = "Component,Timestamp(us),Total Reserved(KB)\n";
  for (std::int64_t us = 0; samples.size() < 20'000; us += dice.between(1, dice.one_in(500) ? 9000 : 5)) {
    const std::int64_t kb = dice.one_in(200) ? dice.between(0, 9999) : dice.between(5000, 5010);
    samples[us * 1000] = kb * 1024;
    trace.sample("used", us * 1000, kb * 1024);
    records += fmt::format("PTA,{},{}\n", kEpochNs / 1000 + us, kb);
  }
  write_output("a", "memory_record.csv", records);
  open_trace(trace);
  for (int i = 0; i < kWindows; ++i) {
    const Window window = random_window(dice, samples.rbegin()->first);
    SCOPED_TRACE(fmt::format("{} over {} pixels", window.members(), window.width));
    expect_peaks(picture(window, R"("kind":"counter","series":0)")["samples"], samples, window);
    const json memory =
        ask("memory", fmt::format(R"({{"card":1,"width":{},{}}})", window.width, window.members()));
    expect_peaks(memory["curves"][0]["samples"], samples, window);
  }
}

/// The nanoseconds of a slice in which none that it holds is running.
std::int64_t self_time_of(const Slice& slice, const std::vector<Slice>& all) {
  std::vector<bool> is_own(slice.last - slice.first, true);
  for (const Slice& other : all) {
    if (&other != &slice && slice.holds(other))
      std::fill(is_own.begin() + (other.first - slice.first), is_own.begin() + (other.last - slice.first),
                false);
  }
  return std::ranges::count(is_own, true);
}

TEST_P(ViewerProperty, SelfTimeLeavesOutOnlyWhatASliceHolds) {
  const std::vector<Slice> slices = random_slices(400);
  open_trace(lane_of(slices));
  const Rows depths = rows("SELECT depth FROM slice ORDER BY start_ns");
  Numbers self_times;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const std::string place =
        fmt::format(R"({{"card":1,"lane":0,"depth":{},"start_ns":{}}})", depths.at(i), slices[i].first);
    ASSERT_EQ(ask("slice", place)["self_ns"], self_times.emplace_back(self_time_of(slices[i], slices)))
        << place;
  }
  for (int i = 0; i < kWindows; ++i) {
    const Window window = random_window(dice, slices.back().last);
    std::map<std::string, std::int64_t> expected;
    for (std::size_t k = 0; k < slices.size(); ++k) {
      if (slices[k].touches(window)) expected[slices[k].name] += self_times[k];
    }
    const json totals =
        page(fmt::format(R"({{"kind":"slice_totals","scopes":[{{"card":1,{}}}]}})", window.members()));
    std::map<std::string, std::int64_t> answered;
    for (const json& row : totals["rows"]) answered[row[0]] = row[2];
    EXPECT_EQ(answered, expected) << window.members();
  }
}

TEST_P(ViewerProperty, HidingPythonGivesTheRankThatNeverHadIt) {
  std::vector<Slice> slices = random_slices(3000);
  slices.front().name = "a";  // so that both ranks have one origin
  std::vector<std::pair<Slice, Slice>> flows(200);
  for (auto& flow : flows) flow = {dice.pick_from(slices), dice.pick_from(slices)};
  for (const std::string_view name : {"all", "some"}) {
    Trace trace = lane_of(slices);
    for (std::int64_t id = 0; const auto& [from, to] : flows) {
      trace.flow_start("fwdbwd", id, from.first).flow_end("fwdbwd", id, to.first);
      ++id;
    }
    write_output(name, "trace_view.json", trace.text());
    std::erase_if(slices, [](const Slice& slice) { return slice.name == "py"; });
    std::erase_if(flows,
                  [](const auto& flow) { return flow.first.name == "py" || flow.second.name == "py"; });
  }
  import_and_open();
  const auto shown = [&](int rank) {
    const std::string all =
        fmt::format(R"("card":{},"from_ns":0,"to_ns":{})", rank, slices.back().last + 400);
    const json places = page(fmt::format(R"({{"kind":"slices","scopes":[{{{}}}]}})", all),
                             R"(,"limit":20000,"hide_python":true)")["places"];
    Rows texts;
    for (const json& place : places) texts.push_back(place["raw_ns"].dump() + place["depth"].dump());
    texts.push_back(
        ask("outlines", fmt::format(R"({{"cards":[{}],"hide_python":true}})", rank))[0]["processes"].dump());
    texts.push_back(ask("flows", fmt::format(R"({{"width":16384,"types":["fwdbwd"],"cards":[{{{}}}],
                                                  "hide_python":true}})",
                                             all))[0]["ends"]
                        .dump());
    return texts;
  };
  EXPECT_EQ(shown(1).size(), slices.size() + 2);
  EXPECT_EQ(shown(1), shown(2));
}

// Ranks 0 to 11 are a grid whose rows and columns are groups, ranks 12 to 15 have a group of their own, and
// rank 16 shares nothing. One end in ten is far off.
TEST_P(ViewerProperty, ClockEstimatesFindPlantedLeads) {
  constexpr int kGrid = 12;
  constexpr int kSharing = 16;
  constexpr int kCalls = 21;
  constexpr std::int64_t kNoiseNs = 1000;
  constexpr std::int64_t kMinutesNs = 300'000'000'000;
  Numbers leads;
  profile::viewer::ClockEstimator estimator;
  for (int rank = 0; rank <= kSharing; ++rank) {
    leads.push_back(dice.between(-kMinutesNs, kMinutesNs));
    const Numbers groups = rank < kGrid ? Numbers{rank / 4, 10 + rank % 4} : Numbers{20 + rank / 4};
    for (const std::int64_t group : groups) {
      for (std::int64_t call = 0; call < kCalls; ++call) {
        const std::int64_t error = dice.one_in(10) ? dice.between(-50'000'000, 0) : dice.between(0, kNoiseNs);
        estimator.add_end(rank, fmt::format("{} {}", group, call),
                          kEpochNs + call * 100'000'000 + group * 1'000'000 + leads.back() + error);
      }
    }
  }
  const std::vector<profile::viewer::ClockEstimate> estimates = estimator.estimates();
  ASSERT_EQ(estimates.size(), kSharing);
  for (const auto& [rank, reference, lead_ns, collectives] : estimates) {
    EXPECT_EQ(reference, rank < kGrid ? 0 : kGrid);
    EXPECT_EQ(collectives, rank < kGrid ? 2 * kCalls : kCalls);
    EXPECT_LE(std::abs(lead_ns - (leads[rank] - leads[reference])), kNoiseNs) << rank;
  }
}

TEST_P(ViewerProperty, SortingPutsNumbersThenTextsThenNullsAndKeepsTies) {
  using profile::sql::Value;
  // Ascending, within each of the three classes.
  const std::vector<std::vector<Value>> classes{
      {-1e300, std::int64_t{-3}, -2.5, std::int64_t{0}, 0.5, std::int64_t{7}, 1e19},
      {"a2", "A10", "b", "Stream 9", "stream 10"},
      {Value()}};
  profile::viewer::ResultTable table({"value"});
  std::vector<std::pair<std::int64_t, std::int64_t>> keys;
  for (int row = 0; row < 300; ++row) {
    const std::int64_t kind = dice.between(0, 2);
    keys.emplace_back(kind, dice.between(0, std::ssize(classes[kind]) - 1));
    table.add(classes[kind][keys.back().second]);
  }
  for (const bool is_descending : {false, true}) {
    std::vector<std::uint32_t> expected(keys.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](std::uint32_t row) {
      return std::pair(keys[row].first, is_descending ? -keys[row].second : keys[row].second);
    });
    EXPECT_EQ(table.rows_in({0, is_descending}), expected);
  }
}

}  // namespace
}  // namespace ascendtool::test
