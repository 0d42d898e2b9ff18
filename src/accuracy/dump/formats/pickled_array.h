#pragma once

#include <map>
#include <string>

#include "accuracy/dump/formats/pickle.h"
#include "tensor/layouts.h"

namespace ascendtool::dump {

/// Reads the NumPy arrays of one pickle, which holds their values itself.
class PickledArrays {
 public:
  explicit PickledArrays(std::string path) : path_(std::move(path)) {}

  static bool is_array(const PickleValue& value);

  /// Throws an UnsupportedError unless the array is one of numbers, in the form that NumPy writes.
  StoredTensor read(const PickleValue& array);

 private:
  const Storage& bytes_of(const PickleValue& data);
  [[noreturn]] void fail_unsupported() const;

  std::string path_;
  std::map<const PickleValue*, Storage> bytes_;  // Many arrays can refer to the same bytes.
};

}  // namespace ascendtool::dump
