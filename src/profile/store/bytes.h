#pragma once

#include <string>
#include <string_view>

#include "base/byte_coding.h"

// Every blob in a store is made of variable-length integers, and compressed with zstd.

namespace ascendtool::profile {

[[noreturn]] void fail_damaged_store();

struct StoredBytes {
  [[noreturn]] static void fail() { fail_damaged_store(); }
};

/// The reader throws an Error for bytes that a ByteWriter cannot have written.
using ByteReader = BasicByteReader<StoredBytes>;

/// These two are safe to call on any thread.
std::string compress(std::string_view bytes);
std::string decompress(std::string_view bytes);

}  // namespace ascendtool::profile
