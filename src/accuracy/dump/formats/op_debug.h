#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "accuracy/dump/formats/device_dump.h"

// With overflow detection on, the device writes an OpDebug dump for each overflow. Its outputs are records of
// registers, not tensors.

namespace ascendtool::dump {

struct DebugField {
  std::string_view name;
  std::vector<std::uint64_t> words;  ///< There is one word, except in the status of newer cores.
};

/// This is the report of one unit of the chip. Every unit has `task_id`, `stream_id` and `status`.
struct UnitReport {
  std::string_view unit;
  std::vector<DebugField> fields;

  /// Returns no words if the unit has no such field.
  std::vector<std::uint64_t> words(std::string_view name) const;
  std::uint64_t task() const { return words("task_id").at(0); }
  std::uint64_t stream() const { return words("stream_id").at(0); }
  bool overflowed() const;
};

/// In the new layout, a record is this header followed by one unit.
struct OpDebugHeader {
  std::uint32_t magic = 0;
  std::uint32_t version = 0;
  std::uint32_t valid = 0;
  std::uint32_t unit_code = 0;
  std::uint32_t reserved = 0;
  std::uint32_t data_length = 0;
};

struct OpDebugRecord {
  std::optional<OpDebugHeader> header;  ///< The old layout has no header, and always has three units.
  std::vector<UnitReport> units;
};

bool is_op_debug_name(std::string_view file_name);

/// Returns one record for each output. Throws a FileError if there is none, or if one is damaged.
std::vector<OpDebugRecord> op_debug_records(const DumpFile& file);

}  // namespace ascendtool::dump
