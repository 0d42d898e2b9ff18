#pragma once

#include <string_view>
#include <vector>

#include "model/onnx/messages.h"
#include "model/reading.h"

namespace ascendtool::model::onnx {

/// Reads a ModelProto: a true ONNX model, or a GE graph that was dumped in that form. Throws a FileError.
Model read_model(MessageReader& reader, AttributeKeys keys);

// `source` is for errors.

/// The root and the bodies of its `If` and `Loop` nodes, depth first.
std::vector<Graph> graphs_of_true_onnx(const GraphProto& root, const MessageReader& source);

inline constexpr std::string_view kGeTypePrefix = "ge:";

/// GE flattens the descriptions of tensors into attributes such as `input_desc_shape:0`.
bool is_description_attribute(std::string_view name);
std::vector<Graph> graphs_of_ge_dump(GraphProto root, AttributeKeys keys, const MessageReader& source);

}  // namespace ascendtool::model::onnx
