#pragma once

#include <cstdint>
#include <string_view>

namespace ascendtool {

/// Returns the FNV-1a hash. File names and stores keep it, so it must be the same on every machine and in
/// every release.
inline std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash;
}

}  // namespace ascendtool
