#include "profile/store/blocks.h"

#include "profile/model/numbers.h"
#include "profile/store/bytes.h"

namespace ascendtool::profile {
namespace {

// A block holds its number of items, followed by one column after another. This function lists the columns
// for both encoding and decoding.

template <class Codec, class Item>
void columns(Codec& codec, std::span<Item> items) {
  using Plain = std::remove_const_t<Item>;
  if constexpr (std::is_same_v<Plain, SliceItem>) {
    codec.differences(items, [](Item& item) -> auto& { return item.start_ns; });
    codec.differences(items, [](Item& item) -> auto& { return item.arguments; });
    for (const auto field : {&Plain::dur_ns, &Plain::name, &Plain::category, &Plain::count})
      codec.plain(items, [field](Item& item) -> auto& { return item.*field; });
  } else if constexpr (std::is_same_v<Plain, SampleItem>) {
    codec.differences(items, [](Item& item) -> auto& { return item.ts_ns; });
    codec.plain(items, [](Item& item) -> auto& { return item.value; });
  } else {
    for (const auto end : {&Plain::from, &Plain::to}) {
      for (const auto field : {&FlowEnd::ts_ns, &FlowEnd::slice_start_ns, &FlowEnd::lane, &FlowEnd::depth})
        codec.differences(items, [end, field](Item& item) -> auto& { return item.*end.*field; });
    }
  }
}

struct Encoder {
  ByteWriter out;

  void put(std::int64_t value) { out.number(value); }
  void put(double value) { out.real(value); }

  void plain(auto items, const auto& field) {
    for (auto& item : items) put(field(item));
  }
  void differences(auto items, const auto& field) {
    std::uint64_t before = 0;
    for (auto& item : items) {
      out.signed_number(static_cast<std::int64_t>(field(item) - before));
      before = field(item);
    }
  }
};

struct Decoder {
  ByteReader in;

  void get(std::int64_t& value) { value = static_cast<std::int64_t>(in.number()); }
  void get(double& value) { value = in.real(); }

  void plain(auto items, const auto& field) {
    for (auto& item : items) get(field(item));
  }
  void differences(auto items, const auto& field) {
    std::uint64_t sum = 0;
    for (auto& item : items) field(item) = static_cast<std::int64_t>(sum += in.signed_number());
  }
};

/// Readers add and subtract times without checking for overflow. Rounding can take a timestamp a little
/// beyond kLargestNs.
bool is_valid_time(std::int64_t ns) {
  constexpr std::int64_t kLimitNs = kLargestNs + 100;
  return -kLimitNs <= ns && ns <= kLimitNs;
}

bool is_valid(const SliceItem& item) {
  constexpr std::int64_t kMaxMerged = std::int64_t{1} << 40;
  return is_valid_time(item.start_ns) && item.dur_ns >= 0 &&
         is_valid_time(add_clamped(item.start_ns, item.dur_ns)) && item.count > 0 && item.count <= kMaxMerged;
}

bool is_valid(const SampleItem& item) { return is_valid_time(item.ts_ns); }

bool is_valid(const FlowItem& item) {
  return is_valid_time(item.from.ts_ns) && is_valid_time(item.to.ts_ns) &&
         is_valid_time(item.from.slice_start_ns) && is_valid_time(item.to.slice_start_ns);
}

/// Calls `visit` for each run of items that start less than `resolution_ns` after the run's first item.
template <class Item, class Visit>
void for_each_bucket(std::span<const Item> items, std::int64_t resolution_ns, const Visit& visit) {
  while (!items.empty()) {
    std::size_t count = 1;
    while (count < items.size() && items[count].first_ns() - items.front().first_ns() < resolution_ns)
      ++count;
    visit(items.first(count));
    items = items.subspan(count);
  }
}

SliceItem merged(std::span<const SliceItem> items) {
  SliceItem all = std::ranges::max(items, {}, &SliceItem::dur_ns);
  all.start_ns = items.front().start_ns;
  all.dur_ns = items.back().last_ns() - all.start_ns;
  all.count = 0;
  for (const SliceItem& item : items) all.count += item.count;
  return all;
}

}  // namespace

template <class Item>
std::string encode_block(std::span<const Item> items) {
  Encoder encoder;
  encoder.out.number(items.size());
  columns(encoder, items);
  return compress(encoder.out.bytes());
}

template <class Item>
std::vector<Item> decode_block(std::string_view data) {
  const std::string bytes = decompress(data);
  Decoder decoder{ByteReader(bytes)};
  const std::size_t count = decoder.in.count();
  if (count > kItemsPerBlock * kChildrenPerBlock) fail_damaged_store();
  std::vector<Item> items(count);
  columns(decoder, std::span(items));
  if (!std::ranges::all_of(items, [](const Item& item) { return is_valid(item); })) fail_damaged_store();
  return items;
}

template std::string encode_block(std::span<const SliceItem>);
template std::string encode_block(std::span<const SampleItem>);
template std::string encode_block(std::span<const FlowItem>);
template std::vector<SliceItem> decode_block(std::string_view);
template std::vector<SampleItem> decode_block(std::string_view);
template std::vector<FlowItem> decode_block(std::string_view);

// The slices of one row do not overlap, so only the last slice of a bucket can be long.
void append_coarsened(std::span<const SliceItem> items, std::int64_t resolution_ns,
                      std::vector<SliceItem>& out) {
  for_each_bucket(items, resolution_ns, [&](std::span<const SliceItem> bucket) {
    const bool ends_long = bucket.size() > 1 && bucket.back().dur_ns >= resolution_ns;
    out.push_back(merged(bucket.first(bucket.size() - (ends_long ? 1 : 0))));
    if (ends_long) out.push_back(bucket.back());
  });
}

void append_coarsened(std::span<const SampleItem> items, std::int64_t resolution_ns,
                      std::vector<SampleItem>& out) {
  for_each_bucket(items, resolution_ns, [&](std::span<const SampleItem> bucket) {
    const auto [lowest, highest] = std::ranges::minmax_element(bucket, {}, &SampleItem::value);
    for (auto item = bucket.begin(); item != bucket.end(); ++item) {
      if (item == lowest || item == highest || item + 1 == bucket.end()) out.push_back(*item);
    }
  });
}

void append_coarsened(std::span<const FlowItem> items, std::int64_t resolution_ns,
                      std::vector<FlowItem>& out) {
  for_each_bucket(items, resolution_ns,
                  [&](std::span<const FlowItem> bucket) { out.push_back(bucket.front()); });
}

}  // namespace ascendtool::profile
