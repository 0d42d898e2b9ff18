#include "accuracy/metrics/elements.h"

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>

#include "tensor/tile_kernels.h"

namespace ascendtool::metrics {
namespace {

// A read is long, so that it covers whole channel blocks of a blocked layout. A block is short, so that it
// fits the cache.
constexpr std::int64_t kReadValues = 1 << 18;
constexpr std::size_t kBlockValues = 2048;

class DecodedSide {
 public:
  DecodedSide(const RangeReader& reader, std::int64_t max_count)
      : reader_(reader),
        bytes_(traits(reader.value_type()).bytes()),
        raw_(std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(max_count) * bytes_)) {}

  void read(std::int64_t first, std::int64_t count) { reader_.read_raw(first, count, raw_.get()); }

  std::span<const double> block(std::size_t at, std::size_t count) {
    decode(reader_.value_type(), raw_.get() + at * bytes_, count, values_.data());
    return {values_.data(), count};
  }

 private:
  const RangeReader& reader_;
  std::size_t bytes_;
  std::unique_ptr<std::byte[]> raw_;
  std::array<double, kBlockValues> values_;
};

}  // namespace

void ElementReader::visit(std::int64_t first, std::int64_t count, const Visitor& visitor) const {
  DecodedSide target(target_, std::min(count, kReadValues));
  DecodedSide golden(golden_, std::min(count, kReadValues));
  for (const std::int64_t end = first + count; first < end; first += kReadValues) {
    const std::int64_t read = std::min(kReadValues, end - first);
    target.read(first, read);
    golden.read(first, read);
    for (std::size_t at = 0; at < static_cast<std::size_t>(read); at += kBlockValues) {
      const std::size_t size = std::min(kBlockValues, static_cast<std::size_t>(read) - at);
      visitor(first + static_cast<std::int64_t>(at), target.block(at, size), golden.block(at, size));
    }
  }
}

// Pruning in batches keeps an offer cheap even when every element ties, as in two equal tensors.
void TopElements::add(const Scored& scored) {
  constexpr std::size_t kMinSlack = 256;
  kept_.push_back(scored);
  if (kept_.size() >= 2 * max_count_ + kMinSlack) prune();
}

void TopElements::prune() {
  if (kept_.size() <= max_count_) return;
  const auto order = [](const Scored& scored) { return std::tuple(scored.score, scored.element.index); };
  const auto first_dropped = kept_.begin() + static_cast<long>(max_count_);
  std::ranges::nth_element(kept_, first_dropped, std::greater(), order);
  threshold_ = first_dropped->score;
  kept_.erase(first_dropped, kept_.end());
}

void TopElements::merge(const TopElements& other) {
  for (const Scored& scored : other.kept_) offer(scored.score, scored.element);
}

std::vector<ElementPair> TopElements::elements() const {
  std::vector<Scored> sorted = kept_;
  std::ranges::sort(sorted, std::greater(),
                    [](const Scored& scored) { return std::tuple(scored.score, scored.element.index); });
  std::vector<ElementPair> elements;
  for (const Scored& scored : std::span(sorted).first(std::min(max_count_, sorted.size())))
    elements.push_back(scored.element);
  return elements;
}

}  // namespace ascendtool::metrics
