// These tests compare the import of random traces with a naive reading, and cover the parts that build a
// timeline.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include <bit>
#include "profile/analysis/overlap.h"
#include "profile/import/import.h"
#include "profile/model/numbers.h"
#include "profile/profile_fixture.h"
#include "profile/read/trace_file.h"
#include "profile/store/block_reader.h"
#include "profile/store/sorter.h"
#include "profile/store/store.h"
#include "tensor/dice.h"

namespace ascendtool::profile {
namespace {

using test::Dice;
using test::Rows;
using test::Scratch;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::int64_t kEpochNs = 1'736'412'474'725'417'000;

struct Event {
  char phase = 'X';
  std::int64_t pid = 0;
  std::int64_t tid = 0;
  std::int64_t ts_ns = 0;
  std::int64_t dur_ns = 0;
  std::int64_t id = 0;
  std::string name;  ///< also the category
  std::string arguments;
  std::string text;

  std::string lane() const { return fmt::format("{}|{}", pid, tid); }
};
using Events = std::vector<Event>;

template <class Item>
void shuffle(std::vector<Item>& items, Dice& dice) {
  for (std::int64_t i = std::ssize(items) - 1; i > 0; --i) std::swap(items[i], items[dice.between(0, i)]);
}

std::string text_of(const Event& event, Dice& dice) {
  const auto member = [&](std::string_view key, const auto& number) {
    return fmt::format(R"("{0}":{2}{1}{2})", key, number, dice.pick({"", "\""}));
  };
  const auto us = [](std::int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); };
  std::vector<std::string> members{fmt::format(R"("ph": "{}")", event.phase),
                                   fmt::format(R"("name":"{0}","cat":"{0}")", event.name),
                                   member("pid", event.pid),
                                   member("tid", event.tid),
                                   member("ts", us(event.ts_ns)),
                                   member("dur", us(event.dur_ns)),
                                   member("id", event.id),
                                   R"("args":)" + event.arguments};
  shuffle(members, dice);
  return fmt::format("{{{}}}", fmt::join(members, dice.pick({",", " ,\n "})));
}

/// Times are close together, so that slices nest, overlap, touch and coincide.
Events random_events(int count, Dice& dice) {
  Events events;
  // Starts get distinct times, because of two at the same time either could count as the latest.
  std::set<std::int64_t> flow_starts;
  while (std::ssize(events) < count) {
    Event event{dice.pick_from(std::string_view("XXXXXXiIBECCssfftP")),
                (std::int64_t{1} << 33) + dice.between(0, 1),
                dice.between(0, 1),
                kEpochNs + dice.between(0, count) * 10,
                dice.between(0, dice.pick({1, 5, 40})) * 10,
                (std::int64_t{1} << 60) + dice.between(0, 9),
                dice.pick({"a", "b,{", "算子"})};
    if (event.phase == 's' && !flow_starts.insert(event.ts_ns).second) continue;
    event.arguments = dice.pick({R"({"list":[{"ph":"X","ts":1},{"ph":"X","ts":2},{"ph":"i","ts":3}]})",
                                 R"({"stack":"f();\r\n},{\"ph\":\"X\",\"ts\":1},{","end":"\\"})",
                                 R"({"a":{"b":[[],{}],"c":"]"},"d":"\\\"}]"})", R"({"n":1})"});
    if (event.phase == 'C') event.arguments = fmt::format(R"({{"v":{},"w":"text"}})", event.dur_ns);
    event.text = text_of(event, dice);
    events.push_back(event);
  }
  return events;
}

Events slices_among(const Events& events) {
  Events slices;
  std::map<std::string, Events> open;
  for (Event event : events) {
    Events& stack = open[event.lane()];
    if (event.phase == 'i' || event.phase == 'I') event.dur_ns = 0;
    if (event.phase == 'X' || event.phase == 'i' || event.phase == 'I') slices.push_back(event);
    if (event.phase == 'B') stack.push_back(event);
    if (event.phase != 'E' || stack.empty()) continue;
    slices.emplace_back(stack.back()).dur_ns = std::max<std::int64_t>(event.ts_ns - stack.back().ts_ns, 0);
    stack.pop_back();
  }
  return slices;
}

/// Returns the lane, the time and the start of the slice that a flow's event binds to, or nothing if there is
/// none.
std::string place_of(const Event& point, const Events& slices) {
  std::set<std::int64_t> around;
  std::set<std::int64_t> later;
  for (const Event& slice : slices) {
    if (slice.pid != point.pid || slice.tid != point.tid || slice.ts_ns + slice.dur_ns < point.ts_ns)
      continue;
    (slice.ts_ns <= point.ts_ns ? around : later).insert(slice.ts_ns);
  }
  if (around.empty() && (point.phase == 's' || later.empty())) return "";
  return fmt::format("{}|{}|{}", point.lane(), point.ts_ns,
                     around.empty() ? *later.begin() : *around.rbegin());
}

std::string flow_to(const Event& end, const Events& events, const Events& slices) {
  std::map<std::int64_t, const Event*> starts;
  for (const Event& event : events) {
    if (event.phase == 's' && event.id == end.id && event.name == end.name) starts[event.ts_ns] = &event;
  }
  if (starts.empty()) return "";
  const auto after = starts.upper_bound(end.ts_ns);
  const std::string from = place_of(*(after == starts.begin() ? after : std::prev(after))->second, slices);
  const std::string to = place_of(end, slices);
  return from.empty() || to.empty() ? "" : fmt::format("flow|{}|{}|{}", end.name, from, to);
}

Rows expected_rows(const Events& events) {
  const Events slices = slices_among(events);
  Rows rows;
  for (const Event& slice : slices)
    rows.push_back(fmt::format("slice|{}|{}|{}|{}|{}", slice.lane(), slice.name, slice.ts_ns, slice.dur_ns,
                               slice.arguments));
  for (const Event& event : events) {
    if (event.phase == 'C')
      rows.push_back(
          fmt::format("counter|{}|{}|v|{}|{}.0", event.pid, event.name, event.ts_ns, event.dur_ns));
    if (event.phase == 'f' || event.phase == 't') rows.push_back(flow_to(event, events, slices));
  }
  std::erase(rows, "");
  std::ranges::sort(rows);
  return rows;
}

Rows stored_rows(const std::string& store) {
  Rows rows;
  for (const char* query :
       {"SELECT 'slice', process, thread, name, start_ns, dur_ns, args FROM slice",
        "SELECT 'counter', process, name, member, ts_ns, value FROM counter",
        "SELECT 'flow', category, a.pid, a.tid, from_ns, from_start_ns, b.pid, b.tid, to_ns, to_start_ns "
        "FROM lane a, lane b, flow WHERE a.lane = from_lane AND b.lane = to_lane"})
    std::ranges::move(test::rows_of(store, query), std::back_inserter(rows));
  std::ranges::sort(rows);
  return rows;
}

/// The result must be the same for every way of importing, including the depths.
Rows layout_of(const std::string& store) {
  Rows rows = test::rows_of(store, "SELECT * FROM slice");
  std::ranges::move(test::rows_of(store, "SELECT * FROM flow"), std::back_inserter(rows));
  return rows;
}

std::string trace_text(const Events& events) {
  std::string text;
  for (const Event& event : events) text += (text.empty() ? "[" : ", ") + event.text;
  return text + "]";
}

void import_with(unsigned jobs, const ImportRequest& request) {
  Job job(jobs);
  import_profiles(request, job);
}

TEST(ProfileTimeline, RandomTracesAreStoredAsANaiveReaderSeesThem) {
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    const Scratch scratch;
    const Events events = random_events(seed % 2 == 0 ? 60 : 400, dice);
    const std::string trace = scratch.write("trace.json", trace_text(events));
    const std::string usual = scratch.path("usual");
    import_with(1, {{trace}, usual});
    ASSERT_THAT(stored_rows(usual), testing::ContainerEq(expected_rows(events)));
    EXPECT_THAT(
        test::rows_of(usual,
                      "SELECT * FROM (SELECT start_ns, lag(start_ns + max(dur_ns, 1)) OVER (PARTITION BY "
                      "lane, depth ORDER BY start_ns) AS free_ns FROM slice) WHERE start_ns < free_ns"),
        IsEmpty());
    for (const unsigned jobs : {1U, 3U}) {
      const std::string store = scratch.path(std::to_string(jobs));
      import_with(jobs, {{trace},
                         store,
                         Source::kText,
                         dice.pick<std::size_t>({16, 97, 700}),
                         dice.pick<std::size_t>({1, 3, 20})});
      ASSERT_THAT(stored_rows(store), testing::ContainerEq(expected_rows(events))) << jobs;
      ASSERT_THAT(layout_of(store), testing::ContainerEq(layout_of(usual))) << jobs;
    }
  }
}

/// Returns how many events were read, and the codes of the warnings.
std::string outcome_of(const std::string& path, const TraceReading& reading) {
  std::size_t events = 0;
  std::string codes;
  for (const Warning& warning :
       read_trace(path, reading, [&](const TraceChunk& chunk) { events += chunk.events; }).warnings)
    codes += word_for(warning.code);
  return fmt::format("{} {}", events, codes);
}

TEST(ProfileTimeline, ATraceCutAtAnyByteKeepsTheWholeEventsBeforeTheCut) {
  Dice dice(1);
  const Scratch scratch;
  Workers workers(2);
  const Events events = random_events(8, dice);
  const std::string text = trace_text(events);
  std::size_t whole = 0;
  std::size_t next_start = 1;
  for (std::size_t cut = 1; cut < text.size(); ++cut) {
    if (cut == next_start + events[whole].text.size()) {
      next_start = cut + 2;
      ++whole;
    }
    const char* const code = whole == 0 ? "unreadable" : cut <= next_start ? "unterminated" : "truncated";
    const std::string path = scratch.write(std::to_string(cut), text.substr(0, cut));
    for (const std::size_t chunk_bytes : {50, 4096})
      ASSERT_EQ(outcome_of(path, {.workers = workers, .chunk_bytes = chunk_bytes}),
                fmt::format("{} {}", whole, code))
          << text.substr(0, cut);
  }
}

TEST(ProfileTimeline, ACutTraceIsStoredAsIfItEndedThere) {
  Dice dice(2);
  const Scratch scratch;
  Events events = random_events(200, dice);
  const std::string text = trace_text(events);
  const std::string trace = scratch.write("trace.json", text.substr(0, text.size() - 2));
  import_with(3, {{trace}, scratch.path("store"), Source::kText, 300, 7});
  events.pop_back();
  EXPECT_THAT(stored_rows(scratch.path("store")), testing::ContainerEq(expected_rows(events)));
}

/// The store has one row of slices and one counter, each with three levels of blocks.
class ProfileLongRow : public testing::Test {
 protected:
  static constexpr std::int64_t kCount = 20 * kItemsPerBlock;
  static constexpr std::int64_t kPixels = 100;
  static constexpr std::size_t kMaxItems = 20 * kPixels + 2 * kItemsPerBlock;

  ProfileLongRow() {
    std::string text = "[";
    for (std::int64_t us = 1; std::ssize(slices) < kCount;
         us += dice.one_in(3000) ? 9000 : dice.between(0, 3)) {
      const std::int64_t dur_us = dice.one_in(3000) ? 5000 : dice.between(1, 4);
      const std::int64_t value = dice.one_in(1000) ? dice.between(-1'000'000, 1'000'000) : dice.between(0, 9);
      text += fmt::format(R"({{"ph":"X","ts":{0},"dur":{1}}},{{"ph":"C","ts":{0},"args":{{"v":{2}}}}},)", us,
                          dur_us, value);
      slices.push_back({us * 1000, dur_us * 1000});
      samples.push_back({us * 1000, static_cast<double>(value)});
      us += dur_us;
    }
    text.back() = ']';
    import_with(2, {{scratch.write("trace.json", text)}, scratch.path("store")});
    reader.emplace(Store(scratch.path("store")).rank_files().at(0).path);
  }

  /// Returns the whole time range, and smaller and smaller parts of it.
  std::vector<Range> windows() {
    const std::int64_t end_ns = slices.back().last_ns();
    std::vector<Range> ranges;
    for (const std::int64_t part : {1, 2, 5, 30, 1000}) {
      const std::int64_t first_ns = slices[dice.between(0, kCount - kCount / part)].start_ns;
      ranges.push_back({first_ns, first_ns + end_ns / part});
    }
    return ranges;
  }

  Dice dice{3};
  Scratch scratch;
  std::vector<SliceItem> slices;
  std::vector<SampleItem> samples;
  std::optional<BlockReader> reader;

  template <class Item>
  std::vector<Item> visible(Range time_ns, std::int64_t resolution_ns) const {
    std::vector<Item> items;
    reader->for_each<Item>({}, time_ns, resolution_ns, [&](const Item& item) { items.push_back(item); });
    return items;
  }
};

TEST_F(ProfileLongRow, AFewItemsCoverAndCountEverySlice) {
  EXPECT_EQ(std::ssize(visible<SliceItem>({}, 0)), kCount);
  for (const Range window : windows()) {
    const std::int64_t pixel_ns = (window.last - window.first) / kPixels;
    const std::vector<SliceItem> items = visible<SliceItem>(window, pixel_ns);
    ASSERT_THAT(items.size(), testing::AllOf(testing::Gt(0U), testing::Le(kMaxItems)));
    auto slice = std::ranges::lower_bound(slices, items.front().start_ns, {}, &SliceItem::start_ns);
    EXPECT_TRUE(slice == slices.begin() || std::prev(slice)->last_ns() < window.first);
    for (const SliceItem& item : items) {
      ASSERT_LE(item.count, slices.end() - slice);
      ASSERT_EQ(item.start_ns, slice->start_ns);
      slice += item.count;
      ASSERT_EQ(item.last_ns(), std::prev(slice)->last_ns());
      ASSERT_TRUE(item.count == 1 || item.dur_ns <= 2 * pixel_ns);
    }
    EXPECT_TRUE(slice == slices.end() || slice->start_ns > window.last);
  }
}

TEST_F(ProfileLongRow, AFewItemsKeepEveryPeakOfACounter) {
  for (const Range window : windows()) {
    const std::int64_t pixel_ns = (window.last - window.first) / kPixels;
    const std::vector<SampleItem> items = visible<SampleItem>(window, pixel_ns);
    EXPECT_LE(items.size(), kMaxItems);
    for (const SampleItem& sample : samples) {
      if (std::abs(sample.value) < 10 ||
          !Range{window.first + pixel_ns, window.last - pixel_ns}.holds(sample.ts_ns))
        continue;
      ASSERT_TRUE(std::ranges::any_of(items, [&](const SampleItem& item) {
        return std::abs(item.ts_ns - sample.ts_ns) <= pixel_ns && item.value / sample.value >= 1;
      })) << sample.ts_ns;
    }
  }
}

TEST(ProfileNumbers, DecimalTextIsRoundedHalfAwayFromZero) {
  for (const auto& [text, ns] : std::initializer_list<std::pair<const char*, std::int64_t>>{
           {"1736412474725417.508", 1'736'412'474'725'417'508},
           {"1.7364124747254175085e15", 1'736'412'474'725'417'509},
           {"0.019999999999999997", 20},
           {"12.77012757357446", 12'770},
           {"12", 12'000},
           {"1.5", 1500},
           {".250", 250},
           {"0.0005", 1},
           {"-0.0005", -1},
           {"0.00049999999999999999999999", 0},
           {"0.9995", 1000},
           {"1.69512E+15", 1'695'120'000'000'000'000},
           {"5e-4", 1},
           {"1e-400", 0},
           {"0000000000000000000000007", 7000}})
    EXPECT_EQ(scaled_decimal(text, 3), ns) << text;
  for (const char* text : {"", "-", ".", "N/A", "nan", "1e", "1.2.3", "1x", "1..23", "1234567:", "1234/678",
                           "123\3775678", "9999999999999999.999", "1e400", "18446744073709551616"})
    EXPECT_EQ(scaled_decimal(text, 3), std::nullopt) << text;
}

TEST(ProfileNumbers, ADoubleIsScaledAsItsShortestTextIs) {
  Dice dice(5);
  for (int i = 0; i < 20'000; ++i) {
    const std::int64_t tenths =
        dice.between(0, dice.pick<std::int64_t>({99, 99'999'999, 99'999'999'999'999}));
    const std::string text = fmt::format("{}.{:07}", tenths / 10'000'000, tenths % 10'000'000);
    ASSERT_EQ(ns_of_ms(std::stod(text)), (tenths + 5) / 10) << text;
    ASSERT_EQ(ns_of_ms(-std::stod(text)), -((tenths + 5) / 10)) << text;
  }
}

TEST(ProfileSorter, SortsMoreThanItMayHoldAndLeavesNoFile) {
  Dice dice(4);
  const Scratch scratch;
  for (const auto& [count, most] : std::initializer_list<std::pair<std::size_t, std::size_t>>{
           {0, 1}, {9, 1}, {64, 8}, {65, 8}, {500, 1000}, {30'000, 9000}}) {
    Sorter<std::int64_t> sorter({scratch.path(), most});
    std::vector<std::int64_t> numbers(count);
    for (std::int64_t& number : numbers) sorter.add(number = dice.between(-999, 999));
    sorter.finish();
    std::vector<std::int64_t> taken;
    while (!sorter.empty()) taken.push_back(sorter.pop_front());
    std::ranges::sort(numbers);
    EXPECT_EQ(taken, numbers);
  }
  EXPECT_THAT(scratch.list(), IsEmpty());
}

constexpr std::int64_t kMoments = 48;
using Intervals = std::vector<Interval>;

template <class Holds>
Intervals stretches_where(const Holds& holds) {
  Intervals found;
  for (std::int64_t ns = 0; ns < kMoments; ++ns) {
    if (!holds(std::uint64_t{1} << ns)) continue;
    if (found.empty() || found.back().end_ns != ns) found.push_back({ns, ns});
    ++found.back().end_ns;
  }
  return found;
}

/// Returns a bit for each nanosecond that the intervals cover.
std::uint64_t draw_intervals(Dice& dice, BusyTime::Kind kind, Overlap& overlap) {
  std::uint64_t covered = 0;
  Intervals intervals(dice.between(0, 6));
  for (auto& [start_ns, end_ns] : intervals) {
    start_ns = dice.between(0, kMoments - 8);
    end_ns = start_ns + dice.between(0, 8);
    overlap.add({.time = {start_ns, end_ns}, .kind = kind});
    covered |= (std::uint64_t{1} << end_ns) - (std::uint64_t{1} << start_ns);
  }
  return covered;
}

TEST(ProfileOverlap, AgreesWithLookingAtEveryNanosecond) {
  for (int seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    Overlap overlap({});
    const std::uint64_t plain = draw_intervals(dice, BusyTime::kKernel, overlap);
    const std::uint64_t computes = plain | draw_intervals(dice, BusyTime::kExchange, overlap);
    const std::uint64_t talks = draw_intervals(dice, BusyTime::kCall, overlap);
    std::array<Intervals, kOverlapLanes.size()> lanes;
    const DeviceSteps steps =
        overlap.finish([&](auto, std::size_t lane, Interval time) { lanes[lane].push_back(time); });
    const auto of = [](std::uint64_t bits) {
      return stretches_where([&](std::uint64_t bit) { return (bits & bit) != 0; });
    };
    const std::uint64_t either = computes | talks;
    const Intervals gaps = stretches_where(
        [&](std::uint64_t bit) { return (either & bit) == 0 && either > bit && either % bit != 0; });
    ASSERT_THAT(lanes, ElementsAre(of(computes), of(talks), of(talks & ~computes), gaps)) << "seed " << seed;
    if (either == 0) continue;
    const DeviceStep whole = whole_of(steps.begin()->second);
    ASSERT_THAT((std::array{whole.computing_ns, whole.communication_ns, whole.exposed_ns, whole.exchange_ns}),
                ElementsAre(std::popcount(computes), std::popcount(talks), std::popcount(talks & ~computes),
                            std::popcount(computes & ~plain)))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace ascendtool::profile
