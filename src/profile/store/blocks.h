#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A timeline is stored as rows of items in time order, which are cut into blocks. Each row also has a tree of
// coarser blocks, so that drawing any part of the row needs only a few blocks.

namespace ascendtool::profile {

enum class BlockKind : std::uint8_t { kSlices, kSamples, kFlows };

inline constexpr std::size_t kItemsPerBlock = 2048;
inline constexpr std::int64_t kChildrenPerBlock = 8;

struct RowKey {
  std::int64_t series = 0;  ///< the id of a lane, of a counter, or of a flow category's text
  std::int64_t depth = 0;
};

struct BlockHeader {
  BlockKind kind = BlockKind::kSlices;
  RowKey row;
  std::int64_t level = 0;   ///< Level 0 has the original items.
  std::int64_t number = 0;  ///< Its children are numbered from `number * kChildrenPerBlock` on.
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
  std::int64_t resolution_ns = 0;  ///< Items that are closer than this may have been merged.
};

/// Receives encoded blocks.
class BlockSink {
 public:
  virtual ~BlockSink() = default;
  virtual void add_block(const BlockHeader& header, std::string_view data) = 0;
};

/// No two slices of a lane have the same depth and start. Texts are given by their ids in the rank's file.
struct SliceItem {
  static constexpr BlockKind kKind = BlockKind::kSlices;

  std::int64_t start_ns = 0;
  std::int64_t dur_ns = 0;
  std::int64_t name = 0;
  std::int64_t category = 0;
  std::int64_t arguments = 0;  ///< 0 if there are no arguments
  /// This counts the slices that were merged. The name, category and arguments are those of the longest.
  std::int64_t count = 1;

  std::int64_t first_ns() const { return start_ns; }
  std::int64_t last_ns() const { return start_ns + dur_ns; }
};

struct SampleItem {
  static constexpr BlockKind kKind = BlockKind::kSamples;

  std::int64_t ts_ns = 0;
  double value = 0;

  std::int64_t first_ns() const { return ts_ns; }
  std::int64_t last_ns() const { return ts_ns; }
};

/// A flow end is a point in time on a slice.
struct FlowEnd {
  std::int64_t ts_ns = 0;
  std::int64_t lane = 0;
  std::int64_t depth = 0;
  std::int64_t slice_start_ns = 0;

  auto operator<=>(const FlowEnd&) const = default;
};

struct FlowItem {
  static constexpr BlockKind kKind = BlockKind::kFlows;

  FlowEnd from;
  FlowEnd to;

  std::int64_t first_ns() const { return std::min(from.ts_ns, to.ts_ns); }
  std::int64_t last_ns() const { return std::max(from.ts_ns, to.ts_ns); }
};

// The next two templates are instantiated for each of the three item types.

template <class Item>
std::string encode_block(std::span<const Item> items);
/// Throws an Error if the block is damaged.
template <class Item>
std::vector<Item> decode_block(std::string_view data);

/// Appends a coarser form of the items. Within each `resolution_ns`, short slices are merged, a counter keeps
/// its extremes and its last value, and only the first flow is kept.
void append_coarsened(std::span<const SliceItem> items, std::int64_t resolution_ns,
                      std::vector<SliceItem>& out);
void append_coarsened(std::span<const SampleItem> items, std::int64_t resolution_ns,
                      std::vector<SampleItem>& out);
void append_coarsened(std::span<const FlowItem> items, std::int64_t resolution_ns,
                      std::vector<FlowItem>& out);

}  // namespace ascendtool::profile
