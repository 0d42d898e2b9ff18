#include "base/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "base/error.h"

namespace ascendtool {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kHeadBytes = 8192;

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor open_folder(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// O_NONBLOCK keeps a named pipe among the inputs from hanging the run; regular files ignore it.
File::File(std::string path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!descriptor_ || ::fstat(descriptor(), &status) != 0) throw FileError(path_, system_message(errno));
  if (!S_ISREG(status.st_mode)) {
    throw FileError(path_, S_ISDIR(status.st_mode) ? "is a folder, not a file" : "is not a regular file");
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
  head_.resize(std::min(size_, kHeadBytes));
  read_from_disk(0, std::as_writable_bytes(std::span(head_)));
}

void File::read(std::uint64_t offset, std::span<std::byte> out) const {
  if (out.empty()) return;
  if (offset <= head_.size() && out.size() <= head_.size() - offset) {
    std::memcpy(out.data(), head_.data() + offset, out.size());
  } else {
    read_from_disk(offset, out);
  }
}

std::string File::read(std::uint64_t offset, std::size_t count) const {
  if (offset > size_ || count > size_ - offset) fail_file(path_, "is cut short at {} bytes", size_);
  std::string bytes(count, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void File::fail_shrunk() const {
  throw FileError(path_, "became shorter while it was read; is it still being written?");
}

void File::read_from_disk(std::uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const ssize_t got = ::pread(descriptor(), out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw FileError(path_, system_message(errno));
    if (got == 0) fail_shrunk();
    offset += static_cast<std::uint64_t>(got);
    out = out.subspan(static_cast<std::size_t>(got));
  }
}

}  // namespace ascendtool
