#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/dump/dump_file.h"

// With overflow detection on, the device writes an OpDebug dump for each overflow. Its outputs are no tensors
// but records of registers.

namespace ascendtool::dump {

struct DebugField {
  std::string_view name;
  std::vector<std::uint64_t> words;  ///< one, except in the status of newer cores
};

/// What one unit of the chip reports. Every unit has `task_id`, `stream_id` and `status`.
struct UnitReport {
  std::string_view unit;
  std::vector<DebugField> fields;

  /// Empty if the unit has no such field.
  std::vector<std::uint64_t> words(std::string_view name) const;
  std::uint64_t task() const { return words("task_id").at(0); }
  std::uint64_t stream() const { return words("stream_id").at(0); }
  bool overflowed() const;
};

/// What precedes the one unit of a record in the new layout.
struct OpDebugHeader {
  std::uint32_t magic = 0;
  std::uint32_t version = 0;
  std::uint32_t valid = 0;
  std::uint32_t unit_code = 0;
  std::uint32_t reserved = 0;
  std::uint32_t data_length = 0;
};

struct OpDebugRecord {
  std::optional<OpDebugHeader> header;  ///< none in the old layout, which always has three units
  std::vector<UnitReport> units;
};

bool is_op_debug_name(std::string_view file_name);

/// One for each output. Throws a FileError if there is none, or one is damaged.
std::vector<OpDebugRecord> op_debug_records(const DumpFile& file);

}  // namespace ascendtool::dump
