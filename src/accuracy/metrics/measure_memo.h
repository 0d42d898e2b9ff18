#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "accuracy/metrics/measure.h"

namespace ascendtool::metrics {

/// A dump holds most tensors several times: as one operator's output, and as the input of each that takes it.
/// Seeing that their bytes are equal costs a fifth of measuring them again. Holds no file open.
class MeasureMemo {
 public:
  /// What `metrics::measure` gives, bit for bit. Safe on any thread of `workers`.
  Measurement measure(const TensorView& target, const TensorView& golden, const MeasureOptions& options,
                      Workers& workers);

 private:
  struct Entry;

  /// Returns the entry that the key has, which is `entry` if it had none.
  std::shared_ptr<Entry> find_or_add(const std::string& key, const std::shared_ptr<Entry>& entry);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace ascendtool::metrics
