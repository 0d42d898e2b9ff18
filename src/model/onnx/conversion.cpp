#include "model/onnx/conversion.h"

#include <algorithm>

#include "model/attribute_filter.h"

namespace ascendtool::model::onnx {

Model read_model(MessageReader& reader, AttributeKeys keys) {
  std::optional<GraphProto> root = read_root_graph(reader, [&](std::string_view name) {
    return is_description_attribute(name) || !match_key(name, keys).key.empty();
  });
  if (!root) return {};
  const auto is_of_ge = [](const NodeProto& node) { return node.type.starts_with(kGeTypePrefix); };
  if (std::ranges::any_of(root->nodes, is_of_ge))
    return {.format = FileFormat::kGeOnnx, .graphs = graphs_of_ge_dump(std::move(*root), keys, reader)};
  return {.format = FileFormat::kOnnx, .graphs = graphs_of_true_onnx(*root, reader)};
}

}  // namespace ascendtool::model::onnx
