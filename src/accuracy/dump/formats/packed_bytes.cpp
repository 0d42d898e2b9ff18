#include "accuracy/dump/formats/packed_bytes.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// A header is read by itself, so the first piece is small. Later ones grow to the second size.
constexpr std::uint64_t kFirstPieceBytes = 1 << 12;
constexpr std::uint64_t kLargestPieceBytes = 1 << 18;

/// Inflates an entry from its start, in pieces.
class Inflater {
 public:
  explicit Inflater(const PackedBytes& packed) : packed_(packed), deflation_(packed.deflation.value()) {
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::string take(std::uint64_t count) {
    std::string bytes;
    bytes.reserve(count);
    // Pages are touched only as the stream fills them, so a false size costs no memory.
    while (bytes.size() < count) {
      const std::size_t start = bytes.size();
      bytes.resize(start + std::min(kLargestPieceBytes, count - start));
      fill(std::span(bytes).subspan(start));
    }
    return bytes;
  }

  void verify() const {
    if (checksum_ != deflation_.checksum) fail_damaged();
  }

 private:
  void fill(std::span<char> out) {
    auto* const start = reinterpret_cast<Bytef*>(out.data());
    stream_.next_out = start;
    stream_.avail_out = static_cast<uInt>(out.size());
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) read_piece();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && (status != Z_STREAM_END || stream_.avail_out > 0)) fail_damaged();
    }
    checksum_ = crc32_z(checksum_, start, out.size());
  }

  void read_piece() {
    const std::uint64_t size = std::clamp(consumed_, kFirstPieceBytes, kLargestPieceBytes);
    piece_ = packed_.file->read(packed_.offset + consumed_, std::min(size, deflation_.size - consumed_));
    consumed_ += piece_.size();
    stream_.next_in = reinterpret_cast<Bytef*>(piece_.data());
    stream_.avail_in = static_cast<uInt>(piece_.size());
  }

  [[noreturn]] void fail_damaged() const {
    fail_file(packed_.file->path(), "is a damaged ZIP archive: {} cannot be inflated",
              printable(packed_.name));
  }

  const PackedBytes& packed_;
  PackedBytes::Deflation deflation_;
  z_stream stream_{};
  std::string piece_;
  std::uint64_t consumed_ = 0;
  uLong checksum_ = 0;
};

}  // namespace

std::string PackedBytes::read(std::uint64_t first, std::uint64_t count) const {
  if (!deflation) return file->read(offset + first, count);
  if (size > kMaxInflatedBytes) {
    fail_file(file->path(), "its compressed entry {} is over the limit of {} GiB; store it uncompressed",
              printable(name), kMaxInflatedBytes >> 30);
  }
  Inflater inflater(*this);
  inflater.take(first);
  std::string bytes = inflater.take(count);
  if (first + count == size) inflater.verify();
  return bytes;
}

void PackedBytes::attach(std::uint64_t first, std::uint64_t count, NamedTensor& named) const {
  if (!deflation) {
    named.tensor.view.storage = Storage(file, offset + first, count);
    return;
  }
  named.load = [closed = PackedBytes{nullptr, name, offset, size, deflation}, path = file->path(), first,
                count] {
    PackedBytes opened = closed;
    opened.file = File::open(path);
    return Storage(opened.read(first, count));
  };
}

}  // namespace ascendtool::dump
