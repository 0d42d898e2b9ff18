#include "base/parallel/bundles.h"

#include <algorithm>
#include <numeric>

#include "base/stable_sort.h"

namespace ascendtool {
namespace {

/// Opening an item's files takes about as long as reading this much.
constexpr std::uint64_t kOpeningBytes = 128 << 10;
/// Less work would not be worth the wait for a message.
constexpr std::uint64_t kLeastBundleBytes = 8 << 20;
/// Bounds the size of a reply, and how long a failed job runs on.
constexpr std::uint64_t kMostBundleBytes = 256 << 20;
/// A thread may be this many times slower than the rest without holding them up.
constexpr std::uint64_t kSlack = 4;

}  // namespace

std::vector<Bundle> make_bundles(std::span<const std::uint64_t> item_bytes, std::size_t threads) {
  const std::vector<std::size_t> order = stable_order(
      item_bytes.size(), [&](std::size_t a, std::size_t b) { return item_bytes[a] > item_bytes[b]; });
  std::uint64_t left = std::accumulate(item_bytes.begin(), item_bytes.end(), kOpeningBytes * order.size());
  const auto share = [&] { return left / (kSlack * threads); };
  const std::uint64_t least = std::min(kLeastBundleBytes, share());

  std::vector<Bundle> bundles;
  std::uint64_t room = 0;
  for (const std::size_t item : order) {
    const std::uint64_t cost = item_bytes[item] + kOpeningBytes;
    if (cost > room) {
      bundles.emplace_back();
      room = std::clamp(share(), least, kMostBundleBytes);
    }
    bundles.back().push_back(item);
    room -= std::min(room, cost);
    left -= cost;
  }
  return bundles;
}

}  // namespace ascendtool
