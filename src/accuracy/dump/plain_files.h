#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/layouts.h"

// Tensors saved by hand: .npy, .pt and raw .bin files under any names.

namespace ascendtool::dump {

/// In order of preference among files with one key.
enum class PlainKind : std::uint8_t { kNpy, kTorch, kRaw };

std::optional<PlainKind> plain_kind(std::string_view file_name);

struct PlainFile {
  std::string name;  ///< relative to its folder
  /// The file's name without extension and timestamp: what the two sides are paired by.
  std::string key;
  std::optional<std::uint64_t> timestamp;
};

PlainFile describe_plain_file(std::string name);

struct PlainListing {
  std::vector<PlainFile> files;  ///< one for each key
  bool ordered_by_time = false;  ///< otherwise by key, as not all have a timestamp
};

PlainListing list_plain_files(const std::vector<std::string>& file_names);

/// Reads an .npy or .pt file. Throws a FileError if it is unreadable, or of another kind.
StoredTensor read_described_tensor(const std::string& path);

}  // namespace ascendtool::dump
