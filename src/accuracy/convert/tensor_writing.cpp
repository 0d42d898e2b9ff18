#include "accuracy/convert/tensor_writing.h"

#include <algorithm>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/formats/torch_file.h"

namespace ascendtool::convert {

void copy_bytes(const Storage& bytes, OutputFile& out) {
  constexpr std::uint64_t kPieceBytes = 1 << 20;
  std::string piece;
  for (std::uint64_t offset = 0; offset < bytes.size(); offset += piece.size()) {
    piece.resize(std::min(kPieceBytes, bytes.size() - offset));
    bytes.read(offset, std::as_writable_bytes(std::span(piece)));
    out.write(piece);
  }
}

void write_values(TensorView view, FileType type, OutputFile& out) {
  if (type == FileType::kTorch) return dump::write_torch_tensor(view, out);
  if (type == FileType::kRaw) {
    if (view.count() > 0) dump::write_numpy_values(view, [&](std::string_view piece) { out.write(piece); });
    return;
  }
  // msaccucmp's users index a scalar with [0].
  if (view.shape.empty()) view = reshaped(std::move(view), {1});
  dump::write_npy(view, out);
}

TensorView empty_view(const StoredTensor& tensor) {
  Shape extents = tensor.view.shape;
  const bool has_zero = std::erase(extents, 0) > 0;
  return {.type = tensor.view.type,
          .shape = has_zero && checked_element_count(extents) ? tensor.view.shape : Shape{0}};
}

void convert_each(const std::vector<std::string>& labels, Workers& workers,
                  const std::function<void(std::size_t, ConvertedFile&)>& convert, ConvertedFile& result) {
  const auto try_convert = [&](std::size_t i) {
    ConvertedFile part;
    try {
      convert(i, part);
    } catch (const FileError& error) {
      if (error.path() != result.path) throw;
      part.failed_tensors.push_back(labels[i]);
      part.errors.emplace_back(result.path, labels[i] + ": " + error.cause());
    }
    return part;
  };
  for (const ConvertedFile& part : workers.map(labels.size(), try_convert)) {
    std::ranges::copy(part.written, std::back_inserter(result.written));
    std::ranges::copy(part.failed_tensors, std::back_inserter(result.failed_tensors));
    std::ranges::copy(part.errors, std::back_inserter(result.errors));
    std::ranges::copy(part.warnings, std::back_inserter(result.warnings));
  }
}

}  // namespace ascendtool::convert
