#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tensor/layouts.h"

namespace ascendtool::dump {

enum class DumpVersion : std::uint8_t {
  kOneOrTwo = 1,  ///< version 2 if the header's length fits the file
  kTwo = 2,
};

/// An input or output as the header describes it. Nothing but the extent of its bytes has been checked.
struct TensorRecord {
  std::int64_t type_code = 0;
  Format format = Format::kNCHW;
  std::optional<Shape> shape;
  Shape original_shape;
  std::int64_t groups = 1;
  std::uint64_t address = 0;
  Storage bytes;
};

/// What the device wrote for one run of one operator. Tensor data stays in the file.
struct DumpFile {
  std::string path;
  std::string operator_name;
  std::string first_attribute;  ///< its value, which tells how an FFTS+ operator was cut
  std::vector<TensorRecord> inputs;
  std::vector<TensorRecord> outputs;
  std::vector<Storage> buffers;
  std::vector<Storage> workspaces;
};

/// Throws a FileError if the file is unreadable.
DumpFile read_dump_file(const std::string& path, DumpVersion version);

/// Throws a FileError for `path` if the record has bytes, but too few for its shape.
StoredTensor tensor_of(const TensorRecord& record, const std::string& path);

/// "float16"; for a type that we cannot decode, the device's name for it.
std::string type_name(const TensorRecord& record);

}  // namespace ascendtool::dump
