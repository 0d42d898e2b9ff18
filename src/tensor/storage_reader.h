#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/io/mapped_range.h"
#include "tensor/nest.h"

namespace ascendtool {

/// Loads the part of a storage that a nest touches. Resident memory stays small for any tensor and any order
/// of reading. All threads share one reader for the duration of a walk.
class StorageReader {
 public:
  /// A storage of up to `resident_bytes` stays mapped between passes. A larger one is released as it is read.
  StorageReader(const TensorView& view, std::uint64_t resident_bytes);

  /// Returns the address that the offsets of `side` now start from. If the elements had to be gathered into
  /// `staging`, the side's base and strides are rewritten. Elements of less than a byte become whole bytes.
  const std::byte* fetch(Nest& nest, std::size_t side, std::vector<std::byte>& staging) const;

  /// Call this after using the result of `fetch`, with the nest as it was before `fetch`. Throws a FileError
  /// if the file was cut short meanwhile.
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

/// Returns whether the nest touches so little of its span on that side that mapping the file would be
/// wasteful.
bool is_sparse(const Nest& nest, std::size_t side);

/// Returns how much of one storage may stay mapped, so that `jobs` threads with one pair each stay within 256
/// MiB.
std::uint64_t resident_budget(unsigned jobs);

}  // namespace ascendtool
