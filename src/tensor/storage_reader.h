#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/io/mapped_range.h"
#include "tensor/nest.h"

namespace ascendtool {

/// Brings the part of a storage that a nest touches into memory, keeping the resident set small however large
/// the tensor is and however it is walked. One reader serves all threads for the length of a walk.
class StorageReader {
 public:
  /// Up to `resident_bytes` stay mapped from pass to pass; a larger storage is released as it is read.
  StorageReader(const TensorView& view, std::uint64_t resident_bytes);

  /// Returns the memory that `side` of the nest now counts from: its base and strides are rewritten if the
  /// elements had to be gathered into `staging`. Elements under a byte come out as whole bytes.
  const std::byte* fetch(Nest& nest, std::size_t side, std::vector<std::byte>& staging) const;

  /// To be called after the use of what `fetch` returned, with the nest as it was before.
  /// Throws a FileError if the file was cut short meanwhile.
  void finish(const Nest& nest, std::size_t side) const;

 private:
  bool is_direct(const Nest& nest, std::size_t side) const;
  void stage(Nest& nest, std::size_t side, std::vector<std::byte>& staging) const;
  void stage_without_gaps(Nest& nest, std::size_t side, std::int64_t part_count,
                          std::vector<std::byte>& staging) const;
  void read_elements(std::int64_t first, std::int64_t count, std::byte* out) const;

  Storage storage_;
  const ElementTraits& type_;
  std::unique_ptr<std::byte[]> copy_;
  std::unique_ptr<MappedRange> map_;
  const std::byte* memory_ = nullptr;
  bool releases_ = false;
};

/// Whether the nest touches so little of the span that it covers on that side that a map would not pay.
bool is_sparse(const Nest& nest, std::size_t side);

/// How much of one storage may stay mapped, so that `jobs` threads with a pair each stay within 256 MiB.
std::uint64_t resident_budget(unsigned jobs);

}  // namespace ascendtool
