#pragma once

#include <memory>
#include <string>

#include "accuracy/dump/formats/packed_bytes.h"
#include "accuracy/dump/formats/pickle.h"

namespace ascendtool::dump {

/// A file of `torch.save` is a pickle, and the storages that it refers to by key. Every failure throws a
/// FileError.
class TorchArchive {
 public:
  TorchArchive() = default;
  TorchArchive(const TorchArchive&) = delete;
  TorchArchive& operator=(const TorchArchive&) = delete;
  virtual ~TorchArchive() = default;

  virtual const Pickle& pickle() const = 0;
  virtual bool is_big_endian() const = 0;
  virtual PackedBytes storage(const std::string& key) const = 0;
};

/// Returns whether the file starts like one that any version of `torch.save` writes.
bool may_be_torch_file(const File& file);

/// Opens the ZIP archive that PyTorch writes since 1.6, or the format before it.
std::unique_ptr<TorchArchive> open_torch_archive(const std::string& path);

}  // namespace ascendtool::dump
