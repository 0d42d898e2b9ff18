#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/encoding/message_reader.h"
#include "model/model.h"

// These are the parts of ONNX's messages that say how operators are connected. Weights are skipped.

namespace ascendtool::model::onnx {

struct GraphProto;

struct NodeProto {
  std::string name;
  std::string type;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::pair<std::string, Attribute>> attributes;  ///< with their names; `key` is not set
  std::vector<GraphProto> bodies;
};

struct GraphProto {
  std::string name;
  std::deque<NodeProto> nodes;  ///< a deque, because a growing vector holds its items twice
  std::vector<std::string> initializers;
  std::vector<NamedTensor> inputs;
  std::vector<NamedTensor> outputs;
  std::vector<NamedTensor> inner_values;
};

using AttributeTest = std::function<bool(std::string_view name)>;

/// Reads the graph of a ModelProto. A node keeps the attributes for which `is_wanted` is true. Throws a
/// FileError.
std::optional<GraphProto> read_root_graph(MessageReader& reader, const AttributeTest& is_wanted);

}  // namespace ascendtool::model::onnx
