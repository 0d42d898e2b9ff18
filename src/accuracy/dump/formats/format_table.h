#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/dump/formats/named_tensor.h"
#include "base/io/file.h"

// To add a format of tensor files, put its reader into this folder and add a row in format_table.cpp.

namespace ascendtool::dump {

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
