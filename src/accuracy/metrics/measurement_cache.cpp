#include "accuracy/metrics/measurement_cache.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/record.h"

namespace ascendtool {

ASCENDTOOL_ALL_FIELDS(Axis, stride, block, block_stride, phase)
ASCENDTOOL_ALL_FIELDS(Box, origin, extent)
ASCENDTOOL_ALL_FIELDS(Segment, box, base, axes)

namespace metrics {

/// Records where a storage is, so that it can be opened again.
struct StorageLocation {
  std::string path;
  std::uint64_t offset;

  explicit StorageLocation(const Storage& storage)
      : path(storage.file()->path()), offset(storage.file_offset()) {}
  bool operator==(const StorageLocation&) const = default;
};

namespace {

/// Measuring a smaller tensor is faster than opening a file again.
constexpr std::int64_t kMinElements = 1 << 16;
constexpr std::uint64_t kSampleBytes = 4096;
/// Two blocks of this size stay in the second-level cache.
constexpr std::uint64_t kBlockBytes = 1 << 17;

/// Writes everything that a measurement depends on. Of the bytes, it writes only the hash of a sample.
void describe(const TensorView& view, RecordWriter& key) {
  const auto& [type, big_endian, storage, shape, grid, segments] = view;
  std::string sample(std::min(kSampleBytes, storage.size()), '\0');
  storage.read((storage.size() - sample.size()) / 2, std::as_writable_bytes(std::span(sample)));
  const auto put_all = [&](const auto&... parts) { (key.put(parts), ...); };
  put_all(type, big_endian, shape, grid, segments, storage.size(), std::hash<std::string>()(sample));
}

std::string key_of(const TensorView& target, const TensorView& golden, const MeasureOptions& options) {
  RecordWriter key;
  key.put(options.kullback_leibler);
  describe(target, key);
  describe(golden, key);
  return key.out.bytes();
}

bool blocks_are_equal(const Storage& a, const Storage& b, std::uint64_t offset) {
  thread_local std::vector<std::byte> buffer(2 * kBlockBytes);
  const std::size_t size = std::min(kBlockBytes, a.size() - offset);
  a.read(offset, std::span(buffer).first(size));
  b.read(offset, std::span(buffer).last(size));
  return std::memcmp(buffer.data(), std::span(buffer).last(size).data(), size) == 0;
}

bool has_bytes_of(const StorageLocation& location, const Storage& storage, Workers& workers) {
  if (location == StorageLocation(storage)) return true;
  try {
    const Storage earlier(File::open(location.path), location.offset, storage.size());
    std::atomic<bool> equal = true;
    workers.for_each((storage.size() + kBlockBytes - 1) / kBlockBytes, [&](std::size_t block) {
      if (equal && !blocks_are_equal(earlier, storage, block * kBlockBytes)) equal = false;
    });
    return equal;
  } catch (const FileError&) {
    return false;  // If this pair's own file is unreadable, measuring it will report that.
  }
}

}  // namespace

struct MeasurementCache::Entry {
  StorageLocation target;
  StorageLocation golden;
  std::atomic<bool> has_ended = false;
  std::optional<Measurement> measurement;  ///< This is set before `has_ended`, unless measuring failed.

  Entry(const Storage& target_storage, const Storage& golden_storage)
      : target(target_storage), golden(golden_storage) {}

  void end(Workers& workers) {
    has_ended = true;
    workers.wake();
  }
};

std::shared_ptr<MeasurementCache::Entry> MeasurementCache::find_or_add(const std::string& key,
                                                                       const std::shared_ptr<Entry>& entry) {
  const std::scoped_lock lock(mutex_);
  return entries_.try_emplace(key, entry).first->second;
}

Measurement MeasurementCache::measure(const TensorView& target, const TensorView& golden,
                                      const MeasureOptions& options, Workers& workers) {
  const bool is_whole_and_large = options.max_elements >= target.count() && target.count() >= kMinElements;
  if (!is_whole_and_large || !target.storage.file() || !golden.storage.file())
    return metrics::measure(target, golden, options, workers);

  const auto own = std::make_shared<Entry>(target.storage, golden.storage);
  const std::shared_ptr<Entry> first = find_or_add(key_of(target, golden, options), own);
  if (first != own && has_bytes_of(first->target, target.storage, workers) &&
      has_bytes_of(first->golden, golden.storage, workers)) {
    workers.help_until([&] { return first->has_ended.load(); });
    if (first->measurement) return *first->measurement;
  }
  try {
    own->measurement = metrics::measure(target, golden, options, workers);
  } catch (...) {
    own->end(workers);
    throw;
  }
  own->end(workers);
  return *own->measurement;
}

}  // namespace metrics
}  // namespace ascendtool
