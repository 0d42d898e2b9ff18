// This route serves the rows of the timeline over a time range.

#include <charconv>

#include "profile/viewer/server/api/routes.h"
#include "profile/viewer/timeline/pictures.h"

namespace ascendtool::profile::viewer {
namespace {

enum class RowKind : std::uint8_t { kSlices, kThumbnail, kPreview, kCounter };
constexpr auto kRowKinds = std::to_array<std::string_view>({"slices", "thumbnail", "preview", "counter"});

struct RowPicture {
  RowKind kind = RowKind::kSlices;
  std::optional<OpenRank> rank;
  std::vector<std::vector<SliceItem>> bands;  ///< a single band for a row of slices
  std::vector<Range> spans;
  std::vector<PixelColumn> samples;
  std::optional<std::vector<Range>> hits;
};

void read_row(const RequestContext& context, const Field& row, RowPicture& picture) {
  using enum RowKind;
  const auto kind = picture.kind = static_cast<RowKind>(row["kind"].choice(kRowKinds));
  const OpenRank& open = picture.rank.emplace(context.open(context.rank(row["card"])));
  const Timeline& timeline = *open.timeline;
  const Window window = window_in(row, open.origin_ns, width_in(context.request));
  if (kind == kCounter) {
    picture.samples = samples_in(timeline, row["series"].integer(), window);
    return;
  }
  const std::vector<std::int64_t> lanes =
      kind == kPreview ? lanes_in(row, timeline)
                       : std::vector{timeline.outline().lane(row["lane"].integer()).id};
  const std::optional<std::int64_t> depth =
      kind == kSlices ? std::optional(row["depth"].integer(0)) : std::nullopt;
  if (kind == kSlices) picture.bands.push_back(slices_in(timeline, {lanes.front(), *depth}, window));
  if (kind == kThumbnail) picture.bands = thumbnail_of(timeline, lanes.front(), window);
  if (kind == kPreview) picture.spans = preview_of(timeline, lanes, window);
  if (!context.request["search"]) return;
  const std::shared_ptr<const Hits> hits = context.hits(open, context.request["search"]);
  PixelCoverage coverage(window);
  for (const std::int64_t lane : lanes) hits->add_to(coverage, lane, depth, window);
  picture.hits = coverage.spans();
}

/// A viewport has several hundred thousand numbers, so it is written directly as text.
class ViewportWriter {
 public:
  void add_row(const RowPicture& picture) {
    const OpenRank& open = *picture.rank;
    switch (picture.kind) {
      case RowKind::kCounter: return add_counter(open, picture.samples);
      case RowKind::kSlices:
        text_ += R"({"slices":)";
        add_slices(open, picture.bands.front());
        break;
      case RowKind::kThumbnail:
        text_ += R"({"bands":[)";
        for (const std::vector<SliceItem>& band : picture.bands) add_slices(open, band);
        close("],");
        break;
      case RowKind::kPreview:
        text_ += R"({"spans":)";
        add_spans(open, picture.spans);
        break;
    }
    if (picture.hits) {
      text_ += R"("hits":)";
      add_spans(open, *picture.hits);
    }
    close("},");
  }

  std::string finish() && {
    close(R"(],"names":[)");
    for (StringPool::Id id = 0; id < names_.size(); ++id) {
      append_json_string(names_[id], text_);
      text_ += ',';
    }
    close("]}");
    return std::move(text_);
  }

 private:
  /// Every value is written with a comma after it. This removes the last comma.
  void close(std::string_view with) {
    if (text_.ends_with(',')) text_.pop_back();
    text_ += with;
  }

  template <class... Numbers>
  void add_numbers(Numbers... numbers) {
    constexpr std::size_t kLongestNumber = 32;
    std::array<char, kLongestNumber * sizeof...(numbers)> digits;
    char* end = digits.data();
    const auto add = [&](auto number) {
      end = std::to_chars(end, end + kLongestNumber - 1, number).ptr;
      *end++ = ',';
    };
    (add(numbers), ...);
    text_.append(digits.data(), end - digits.data());
  }

  void add_counter(const OpenRank& open, const std::vector<PixelColumn>& columns) {
    text_ += R"({"samples":[)";
    for (const auto& [ts_ns, least, greatest, last] : columns) {
      add_numbers(ts_ns - open.origin_ns, least, greatest, last);
    }
    close("]},");
  }

  void add_slices(const OpenRank& open, const std::vector<SliceItem>& items) {
    std::vector<std::int32_t>& places = name_places_[open.rank.id];
    places.resize(open.timeline->blocks().texts().size(), -1);
    text_ += '[';
    std::int64_t end_ns = open.origin_ns;
    for (const SliceItem& item : items) {
      std::int32_t& name = places.at(item.name);
      if (name < 0) name = static_cast<std::int32_t>(names_.add(open.timeline->name_of(item)));
      add_numbers(item.start_ns - end_ns, item.dur_ns, name, item.count);
      end_ns = item.last_ns();
    }
    close("],");
  }

  void add_spans(const OpenRank& open, const std::vector<Range>& spans) {
    text_ += '[';
    for (const Range span : spans) {
      add_numbers(span.first - open.origin_ns, span.last - open.origin_ns);
    }
    close("],");
  }

  std::string text_ = R"({"rows":[)";
  StringPool names_;
  std::map<std::int64_t, std::vector<std::int32_t>> name_places_;  // by entry id and text id
};

}  // namespace

Answer viewport_route(const RequestContext& context) {
  width_in(context.request);  // The width is checked even if there are no rows.
  const std::vector<Field> rows = context.request["rows"].items(kMaxRows);
  std::vector<RowPicture> pictures(rows.size());
  context.state.row_readers.for_each(rows.size(),
                                     [&](std::size_t i) { read_row(context, rows[i], pictures[i]); });
  ViewportWriter writer;
  for (const RowPicture& picture : pictures) writer.add_row(picture);
  return {.body = std::move(writer).finish()};
}

}  // namespace ascendtool::profile::viewer
