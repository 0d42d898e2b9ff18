#include "profile/store/bytes.h"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

#include "base/error.h"

namespace ascendtool::profile {
namespace {

constexpr int kFastestLevel = 1;
/// This limit is far above the largest event that is accepted, and above the record of any capture.
constexpr std::uint64_t kLargestBlob = 256 << 20;
/// zstd needs at least four bytes for each 128 KiB, even for zeros.
constexpr std::uint64_t kLargestRatio = 32 << 10;

/// Each thread keeps its context, because making one takes longer than compressing a block.
ZSTD_CCtx* compressor() {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(ZSTD_createCCtx(),
                                                                                   ZSTD_freeCCtx);
  if (!kContext) throw std::bad_alloc();
  return kContext.get();
}

}  // namespace

std::string compress(std::string_view bytes) {
  if (bytes.size() > kLargestBlob) fail("a block of the store would exceed the limit of 256 MiB");
  thread_local std::string buffer;
  buffer.resize(std::max(buffer.size(), ZSTD_compressBound(bytes.size())));
  ZSTD_CCtx* const context = compressor();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, kFastestLevel);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  const std::size_t size = ZSTD_compress2(context, buffer.data(), buffer.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) fail("cannot compress: {}", ZSTD_getErrorName(size));
  return buffer.substr(0, size);
}

std::string decompress(std::string_view bytes) {
  const std::uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (size > std::min(kLargestBlob, bytes.size() * kLargestRatio)) fail_damaged_store();
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != size) fail_damaged_store();
  return plain;
}

void fail_damaged_store() { fail("the store is damaged; import the profile again into a new one"); }

}  // namespace ascendtool::profile
