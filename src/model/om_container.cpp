// An .om file starts with a header. Each model then has a table of partitions, followed by those partitions.

#include "model/om_container.h"

#include <algorithm>

#include "base/error.h"

namespace ascendtool::model {
namespace {

constexpr std::uint64_t kHeaderBytes = 256;
constexpr std::size_t kVersionAt = 8;
constexpr std::size_t kLengthAt = 76;
constexpr std::size_t kEncryptedAt = 80;
constexpr std::size_t kModelTypeAt = 82;
// These two fields exist from version 2 on. Version 1 has other fields there.
constexpr std::size_t kModelCountAt = 156;
constexpr std::size_t kWideLengthAt = 184;

constexpr std::uint32_t kVersionTwo = 0x20000000;
constexpr char kFlowModel = 3;
constexpr char kBundle = 5;
constexpr std::uint32_t kGraphPartition = 0;
/// Real models have about ten partitions, and one model for each gear of a dynamic shape.
constexpr std::uint32_t kMaxPartitions = 1 << 16;
constexpr std::uint32_t kMaxModels = 1 << 16;

struct Header {
  std::uint64_t end = 0;  ///< the offset at which the model ends
  std::uint32_t model_count = 1;
  /// This is the size of each number in a table. The count and the types have 32 bits, and are padded to this
  /// size.
  std::uint64_t word_bytes = 4;
};

void refuse_unreadable_kind(const File& file, bool is_version_two) {
  const char type = file.head()[kModelTypeAt];
  if (file.head()[kEncryptedAt] != 0)
    throw FileError(file.path(), "is encrypted; pass the model as ATC wrote it, before encryption");
  if (is_version_two && (type == kFlowModel || type == kBundle)) {
    fail_file(file.path(), "is a {}, which wraps other models; pass one of those, or its ge_proto dump",
              type == kFlowModel ? "flow model" : "bundle");
  }
}

Header read_header(const File& file) {
  if (file.size() < kHeaderBytes)
    fail_file(file.path(), "is truncated: it has {} bytes, and the header alone has {}", file.size(),
              kHeaderBytes);
  const char* const bytes = file.head().data();
  const bool is_version_two = load_unaligned<std::uint32_t>(bytes + kVersionAt) >= kVersionTwo;
  refuse_unreadable_kind(file, is_version_two);
  const std::uint64_t wide_length = is_version_two ? load_unaligned<std::uint64_t>(bytes + kWideLengthAt) : 0;
  const std::uint64_t length =
      wide_length != 0 ? wide_length : load_unaligned<std::uint32_t>(bytes + kLengthAt);
  if (length > file.size() - kHeaderBytes) {
    fail_file(file.path(), "is truncated: its header promises {} bytes, and {} follow; was it copied whole?",
              length, file.size() - kHeaderBytes);
  }
  const std::uint32_t count = is_version_two ? load_unaligned<std::uint32_t>(bytes + kModelCountAt) : 1;
  if (count > kMaxModels)
    fail_file(file.path(), "claims {} partition tables, more than the limit of {}", count, kMaxModels);
  return {kHeaderBytes + length, std::max(count, 1U), wide_length != 0 ? 8U : 4U};
}

class TableReader {
 public:
  explicit TableReader(const File& file) : file_(file), header_(read_header(file)) {}

  std::vector<ByteRange> graph_partitions() {
    std::vector<ByteRange> graphs;
    for (std::uint32_t model = 0; model < header_.model_count; ++model) read_table(graphs);
    return graphs;
  }

 private:
  void read_table(std::vector<ByteRange>& graphs) {
    const std::uint64_t word = header_.word_bytes;
    const auto count = load_unaligned<std::uint32_t>(take(word).data());
    if (count > kMaxPartitions)
      fail_file(file_.path(), "is damaged: its partition table has more than the limit of {} entries",
                kMaxPartitions);
    const std::string table = take(3 * word * count);
    const std::uint64_t base = at_;
    bool has_graph = false;
    for (std::size_t entry = 0; entry < table.size(); entry += 3 * word) {
      const std::uint64_t offset = number_at(table.data() + entry + word);
      const std::uint64_t size = number_at(table.data() + entry + 2 * word);
      if (offset > header_.end - base || size > header_.end - base - offset)
        throw FileError(file_.path(), "is damaged: a partition runs past the end of the model");
      at_ = std::max(at_, base + offset + size);
      if (load_unaligned<std::uint32_t>(table.data() + entry) == kGraphPartition &&
          !std::exchange(has_graph, true))
        graphs.push_back({base + offset, size});
    }
  }

  std::string take(std::uint64_t count) {
    if (count > header_.end - at_)
      throw FileError(file_.path(), "is damaged: a partition table runs past the end of the model");
    return file_.read(std::exchange(at_, at_ + count), count);
  }

  std::uint64_t number_at(const char* bytes) const {
    return header_.word_bytes == 8 ? load_unaligned<std::uint64_t>(bytes)
                                   : load_unaligned<std::uint32_t>(bytes);
  }

  const File& file_;
  Header header_;
  std::uint64_t at_ = kHeaderBytes;
};

}  // namespace

std::vector<ByteRange> find_graph_partitions(const File& file) {
  return TableReader(file).graph_partitions();
}

}  // namespace ascendtool::model
