#include "profile/model/tensor_list.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

/// No device holds a larger tensor, and products of a few such sizes stay finite.
constexpr double kMostElements = 1e13;

struct ElementType {
  std::string_view part;
  int bytes;
  bool is_float;
};

/// CANN's and PyTorch's names are both here. The first row that a name contains decides.
constexpr auto kElementTypes = std::to_array<ElementType>({
    {"float8", 1, true},
    {"float16", 2, true},
    {"bf16", 2, true},
    {"half", 2, true},
    {"double", 8, true},
    {"float", 4, true},
    {"int64", 8, false},
    {"long", 8, false},
    {"int16", 2, false},
    {"short", 2, false},
    {"int8", 1, false},
    {"int4", 1, false},
    {"char", 1, false},
    {"bool", 1, false},
    {"int", 4, false},
});

std::vector<std::int64_t> parse_sizes(std::string_view text) {
  std::vector<std::int64_t> sizes;
  double elements = 1;
  for (const std::string_view part : split(text, ',')) {
    const std::int64_t size = parse_integer(part).value_or(0);
    elements *= static_cast<double>(size);
    if (size <= 0 || elements > kMostElements) return {};
    sizes.push_back(size);
  }
  return sizes;
}

void set_type(std::string_view type, KernelTensor& tensor) {
  // The sizes of a list's tensors were joined into one shape, which means nothing.
  if (type == "TensorList") return tensor.sizes.clear();
  const std::string name = lower_case(type);
  const auto* const known =
      std::ranges::find_if(kElementTypes, [&](const ElementType& one) { return contains(name, one.part); });
  if (known == kElementTypes.end()) return;
  tensor.element_bytes = known->bytes;
  tensor.is_float = known->is_float;
}

}  // namespace

double KernelTensor::elements() const {
  double count = sizes.empty() ? 0 : 1;
  for (const std::int64_t size : sizes) count *= static_cast<double>(size);
  return count;
}

std::vector<KernelTensor> parse_tensors(std::string_view shapes, std::string_view types,
                                        std::string_view formats) {
  if (shapes.empty()) return {};
  const std::vector<std::string_view> type_names = split(types, ';');
  const std::vector<std::string_view> format_names = split(formats, ';');
  std::vector<KernelTensor> tensors;
  for (const std::string_view shape : split(shapes, ';')) {
    const std::size_t place = tensors.size();
    KernelTensor& tensor = tensors.emplace_back(KernelTensor{parse_sizes(shape)});
    if (place < type_names.size()) set_type(type_names[place], tensor);
    if (place < format_names.size()) tensor.format = format_names[place];
  }
  return tensors;
}

}  // namespace ascendtool::profile
