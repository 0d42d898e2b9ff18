#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/dump/formats/format_table.h"

namespace ascendtool::dump {

inline constexpr std::string_view kDeviceDumpFormat = "dump";

enum class DumpVersion : std::uint8_t {
  kOneOrTwo = 1,  ///< The file is read as version 2 if the header's length fits the file.
  kTwo = 2,
};

/// This is an input or output as the header describes it. We have only checked that its bytes lie within the
/// file.
struct TensorRecord {
  std::int64_t type_code = 0;
  Format format = Format::kNCHW;
  std::optional<Shape> shape;
  Shape original_shape;
  std::int64_t groups = 1;
  std::uint64_t address = 0;
  Storage bytes;
};

/// The device writes one such file for each run of an operator. The tensor data stays in the file.
struct DumpFile {
  std::string path;
  std::string operator_name;
  std::string first_attribute;  ///< The value of this attribute says how an FFTS+ operator was sharded.
  std::vector<TensorRecord> inputs;
  std::vector<TensorRecord> outputs;
  std::vector<Storage> buffers;
  std::vector<Storage> workspaces;
};

/// Throws a FileError if the file is unreadable.
DumpFile read_dump_file(const std::string& path, DumpVersion version);

/// Gives `type` to the tensors whose header has none, if their size is a multiple of the type's. They become
/// flat, unless the header has a shape that fits.
DumpFile with_type(DumpFile file, std::optional<ElementType> type);

/// Throws a FileError for `path` if the record has bytes, but too few for its shape.
StoredTensor tensor_of(const TensorRecord& record, const std::string& path);

/// Returns the inputs and then the outputs. A damaged tensor does not affect the others.
std::vector<NamedTensor> named_tensors(const DumpFile& file);

/// Returns a name such as "float16". For a type that we cannot decode, returns the device's name for it.
std::string type_name(const TensorRecord& record);

}  // namespace ascendtool::dump
