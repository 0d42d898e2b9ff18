#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/io/file.h"
#include "tensor/layouts.h"

// To add a format of tensor files, put its reader into this folder and add a row in format_table.cpp.

namespace ascendtool::dump {

/// Every reader in the table returns the tensors of a file in this form.
struct NamedTensor {
  /// A device dump has "input:0", "output:0" and so on. The name is empty for the only tensor of a file.
  std::string name;
  /// The name of the element type. It is also set for a type that we cannot decode.
  std::string type_name;
  StoredTensor tensor;
  /// This is set if the tensor is damaged while the rest of the file is readable. `tensor` then has a
  /// `skip_reason`.
  std::optional<FileError> damage;
};

struct FileFormat {
  /// `inspect --json` prints this name as the kind of the file.
  std::string_view name;
  /// Each extension starts with a dot. Unused places are empty.
  std::array<std::string_view, 2> extensions;
  /// Users save plain files under any name, and two folders of them are paired by file name.
  bool is_plain = false;
  /// Tells by its content whether a file has this format. It is null if the format has no signature.
  bool (*recognises)(const File& file) = nullptr;
  /// Returns the file's tensors, or throws a FileError if the whole file is unreadable. It is null for raw
  /// bytes, whose type and shape must come from elsewhere.
  std::vector<NamedTensor> (*read)(const std::string& path) = nullptr;
};

/// If several files differ only in their extension, the one whose format comes first is used.
std::span<const FileFormat> file_formats();

/// Ignores letter case. Returns null if no format has the file's extension.
const FileFormat* format_by_extension(std::string_view file_name);

/// Returns the first format that recognises the file, or null.
const FileFormat* format_by_content(const File& file);

}  // namespace ascendtool::dump
