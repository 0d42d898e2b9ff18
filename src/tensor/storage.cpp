#include "tensor/storage.h"

#include <algorithm>
#include <cstring>

namespace ascendtool {

Storage::Storage(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
    : file_(std::move(file)), offset_(offset), size_(size) {}

Storage::Storage(std::string bytes)
    : size_(bytes.size()), memory_(std::make_shared<const std::string>(std::move(bytes))) {}

Storage Storage::joined(std::vector<Storage> shards, std::uint64_t rounds) {
  Storage storage;
  for (const Storage& shard : shards) storage.size_ += shard.size();
  storage.shards_ = std::make_shared<const std::vector<Storage>>(std::move(shards));
  storage.rounds_ = rounds;
  return storage;
}

void Storage::read(std::uint64_t offset, std::span<std::byte> out) const {
  if (out.empty()) return;
  if (file_) {
    file_->read(offset_ + offset, out);
  } else if (memory_) {
    std::memcpy(out.data(), memory_->data() + offset, out.size());
  } else {
    read_joined(offset, out);
  }
}

Storage Storage::first(std::uint64_t size) const {
  Storage part = *this;
  part.size_ = std::min(size, size_);
  return part;
}

const std::byte* Storage::memory() const {
  if (memory_) return reinterpret_cast<const std::byte*>(memory_->data());
  if (!file_ || offset_ + size_ > file_->head().size()) return nullptr;
  return reinterpret_cast<const std::byte*>(file_->head().data()) + offset_;
}

// The bytes that a range needs from one shard are contiguous there, so each shard costs one read however
// short the runs are.
void Storage::read_joined(std::uint64_t offset, std::span<std::byte> out) const {
  const std::uint64_t round_size = size_ / rounds_;
  std::uint64_t offset_in_round = 0;
  std::vector<std::byte> taken;
  for (const Storage& shard : *shards_) {
    const std::uint64_t run = shard.size() / rounds_;
    const auto bytes_before = [&](std::uint64_t position) {
      const std::uint64_t within = std::clamp(position % round_size, offset_in_round, offset_in_round + run);
      return position / round_size * run + (within - offset_in_round);
    };
    const std::uint64_t begin = bytes_before(offset);
    const std::uint64_t end = bytes_before(offset + out.size());
    taken.resize(end - begin);
    shard.read(begin, taken);
    for (std::uint64_t at = begin; at < end;) {
      const std::uint64_t length = std::min(run - at % run, end - at);
      const std::uint64_t position = at / run * round_size + offset_in_round + at % run;
      std::memcpy(&out[position - offset], &taken[at - begin], length);
      at += length;
    }
    offset_in_round += run;
  }
}

}  // namespace ascendtool
