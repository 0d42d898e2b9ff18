#include "base/io/gzip.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"

namespace ascendtool {
namespace {

constexpr unsigned kBufferBytes = 256 << 10;

class GzipReader {
 public:
  explicit GzipReader(const File& file) : path_(file.path()) {
    Descriptor own(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
    if (own && ::lseek(own.get(), 0, SEEK_SET) == 0) stream_.reset(::gzdopen(own.get(), "rb"));
    if (!stream_) fail_file(path_, "cannot be opened: {}", system_message(errno));
    own.release();
  }

  /// Returns the part of `buffer` that was filled, which is empty at the end.
  std::string_view read(std::string& buffer) {
    const int count = ::gzread(stream_.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    if (count < 0) throw FileError(path_, "is a damaged gzip file; was it copied whole?");
    return std::string_view(buffer).substr(0, count);
  }

  bool is_cut() const {
    int error = Z_OK;
    ::gzerror(stream_.get(), &error);
    return error == Z_BUF_ERROR;
  }

 private:
  std::string path_;
  std::unique_ptr<gzFile_s, decltype(&::gzclose)> stream_{nullptr, ::gzclose};
};

}  // namespace

std::string unpacked_head_of(const File& file, std::size_t count) {
  std::string buffer(count, '\0');
  return std::string(GzipReader(file).read(buffer));
}

UnpackedFile unpack_gzip(const File& file, const std::string& folder) {
  GzipReader reader(file);
  create_folders(folder);
  OutputFile never_published(folder, Audience::nobody());
  std::string buffer(kBufferBytes, '\0');
  for (std::string_view piece; !(piece = reader.read(buffer)).empty();) never_published.write(piece);
  return {File::open(never_published.temporary_path()), reader.is_cut()};
}

}  // namespace ascendtool
