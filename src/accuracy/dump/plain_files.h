#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/layouts.h"

// Plain files are tensors that users saved themselves under any name, such as .npy, .pt and raw .bin files.

namespace ascendtool::dump {

enum class PlainKind : std::uint8_t {
  kDescribed,  ///< The file states the type and shape of its tensor.
  kRaw,        ///< The file holds only the values.
};

/// Judges by the extension. Returns nothing if the file is not a plain file.
std::optional<PlainKind> plain_kind(std::string_view file_name);

/// Returns ".npy", ".pt" and so on, in the order of the format table.
std::vector<std::string_view> plain_extensions();

/// Returns ".npy, .pt or .bin" for messages.
std::string plain_extensions_text();

struct PlainFile {
  std::string name;  ///< relative to its folder
  /// The key is the file's name without extension and timestamp. Target and golden files are paired by it.
  std::string key;
  std::optional<std::uint64_t> timestamp;
};

PlainFile describe_plain_file(std::string name);

struct PlainListing {
  std::vector<PlainFile> files;  ///< one for each key
  bool ordered_by_time = false;  ///< If any file lacks a timestamp, the files are ordered by key.
};

PlainListing list_plain_files(const std::vector<std::string>& file_names);

/// Reads a plain file that states its type and shape. Throws a FileError if it is unreadable or of another
/// kind.
StoredTensor read_plain_tensor(const std::string& path);

}  // namespace ascendtool::dump
