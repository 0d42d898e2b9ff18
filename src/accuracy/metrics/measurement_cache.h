#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "accuracy/metrics/measure.h"

namespace ascendtool::metrics {

/// Caches measurements. A dump holds most tensors several times: as one operator's output, and as the input
/// of each consumer. Checking that their bytes are equal costs a fifth of measuring them again. The cache
/// keeps no file open.
class MeasurementCache {
 public:
  /// Returns exactly what `metrics::measure` would. Any thread of `workers` may call this.
  Measurement measure(const TensorView& target, const TensorView& golden, const MeasureOptions& options,
                      Workers& workers);

 private:
  struct Entry;

  /// Returns the entry for the key. If there is none, stores and returns `entry`.
  std::shared_ptr<Entry> find_or_add(const std::string& key, const std::shared_ptr<Entry>& entry);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace ascendtool::metrics
