#pragma once

#include <string>
#include <string_view>

#include "base/byte_coding.h"

// The encoding of every blob in a store: variable-length integers, compressed with zstd.

namespace ascendtool::profile {

[[noreturn]] void fail_damaged_store();

struct StoredBytes {
  [[noreturn]] static void fail() { fail_damaged_store(); }
};

/// Throws an Error for what no ByteWriter wrote.
using ByteReader = BasicByteReader<StoredBytes>;

/// Safe on any thread.
std::string compress(std::string_view bytes);
std::string decompress(std::string_view bytes);

}  // namespace ascendtool::profile
