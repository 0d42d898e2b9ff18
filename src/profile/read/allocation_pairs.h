#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "profile/store/table_writer.h"

namespace ascendtool::profile {

struct MemoryEvent {
  std::optional<std::int64_t> ts_ns, device, address;
  std::optional<std::int64_t> allocated_bytes, reserved_bytes;  ///< of the whole pool
};

/// Makes rows of the table `allocation` from events, which must come in time order. The release of a buffer
/// from before the capture gives no row.
class AllocationPairs {
 public:
  explicit AllocationPairs(TableWriter& tables) : tables_(tables) {}

  void allocate(const MemoryEvent& event, std::string name, std::optional<std::int64_t> bytes);
  void release(const MemoryEvent& event);
  /// Writes the buffers that outlive the capture.
  void finish();

 private:
  struct Buffer {
    MemoryEvent allocation;
    std::string name;
    std::optional<std::int64_t> bytes;
  };

  void write(const Buffer& buffer, const MemoryEvent& release);

  TableWriter& tables_;
  std::map<std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>>, Buffer>
      alive_;  // by device and address
};

}  // namespace ascendtool::profile
