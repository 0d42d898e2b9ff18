#include "profile/store/sorter.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "base/io/audience.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"

namespace ascendtool::profile {

SpillFile::SpillFile(std::string folder) : folder_(std::move(folder)) {
  create_folders(folder_);
  const OutputFile never_published(folder_, Audience::nobody());
  descriptor_ = Descriptor(::open(never_published.temporary_path().c_str(), O_RDWR | O_CLOEXEC));
  if (!descriptor_) fail_with(errno);
}

void SpillFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with(errno);
    bytes = bytes.subspan(count);
    size_ += count;
  }
}

void SpillFile::read(std::uint64_t offset, std::span<std::byte> out) const {
  while (!out.empty()) {
    const ssize_t count = ::pread(descriptor_.get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_with(count < 0 ? errno : EIO);
    out = out.subspan(count);
    offset += count;
  }
}

void SpillFile::fail_with(int error) const {
  fail_file(folder_, "cannot keep temporary data here: {}", system_message(error));
}

}  // namespace ascendtool::profile
