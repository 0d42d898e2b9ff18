#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/tensor_files.h"

// The contents of files that hold many tensors, to be given to `Scratch::write`.

namespace ascendtool::test {

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;
using ZipEntries = std::vector<std::pair<std::string, std::string>>;

std::string zip_bytes(const ZipEntries& entries, bool compresses = false);

std::string safetensors_bytes(const std::string& header, const std::string& data);
std::string safetensors_bytes(const NamedTensors& tensors);
std::string npz_bytes(const NamedTensors& tensors, bool compresses = false);

/// A dictionary as `torch.save` writes it, or a tuple if the first name is empty. Equal tensors share a
/// storage.
std::string torch_bytes(const NamedTensors& tensors);

}  // namespace ascendtool::test
