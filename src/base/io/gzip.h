#pragma once

#include <memory>
#include <string>

#include "base/io/file.h"

// Every failure of these functions is a FileError.
namespace ascendtool {

inline bool is_gzip(const File& file) { return file.head().starts_with("\x1f\x8b"); }

/// Returns up to `count` bytes from the start of a file, which are unpacked if it is compressed.
std::string unpacked_head_of(const File& file, std::size_t count);

struct UnpackedFile {
  std::shared_ptr<const File> file;  ///< It has no name, so its space is freed however the process ends.
  bool is_cut = false;               ///< The compressed file ends early, and `file` has what came before.
};

/// Unpacks a compressed file of any size into `folder`.
UnpackedFile unpack_gzip(const File& file, const std::string& folder);

}  // namespace ascendtool
