#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/shared.h"

namespace ascendtool::model {

/// A single value is a list of one, and a boolean is 0 or 1. Values of other kinds leave both lists empty.
struct Attribute {
  std::string_view key;  ///< one of those that `read_model` was given
  std::vector<std::string> texts;
  std::vector<std::int64_t> numbers;
  bool is_list = false;

  bool operator==(const Attribute&) const = default;
};

struct Attributes {
  std::vector<Shared<Attribute>> all;

  /// Null if absent.
  const Attribute* find(std::string_view key) const;
  /// Empty if absent.
  std::string_view text(std::string_view key) const;
  std::optional<std::int64_t> number(std::string_view key) const;

  bool operator==(const Attributes&) const = default;
};

/// A negative one is dynamic.
using Dims = std::vector<std::int64_t>;

struct TensorDescription {
  std::string data_type;     ///< by GE's name, "DT_FLOAT16"
  std::optional<Dims> dims;  ///< none if unknown; empty for a scalar
  std::string layout;
  Attributes attributes;  ///< of outputs only

  bool operator==(const TensorDescription&) const = default;
};

using TensorDescriptions = std::vector<Shared<TensorDescription>>;

std::size_t hash_of(const Attribute& attribute);
std::size_t hash_of(const TensorDescription& tensor);

/// An output of an operator.
struct Port {
  std::string producer;
  std::int64_t output = 0;
};

enum class InputKind : std::uint8_t {
  kAbsent,   ///< an optional input that is not used
  kData,     ///< from the port
  kControl,  ///< only says that the port's operator runs first
  // In ONNX, where the port has the tensor's name:
  kWeight,
  kOuter,      ///< an input of the graph, or a tensor of a graph around it
  kUndefined,  ///< no graph has it
};

struct Input {
  InputKind kind = InputKind::kAbsent;
  Port port;
};

/// Reads GE's "producer:index", whose producer may have colons of its own.
Input parse_input(std::string_view text);

struct Operator {
  std::string name;
  std::string type;
  std::int64_t id = 0;
  std::vector<Input> inputs;
  TensorDescriptions input_descriptions;  ///< as this operator sees them; may be fewer
  TensorDescriptions outputs;
  Attributes attributes;
};

struct NamedTensor {
  std::string name;
  Shared<TensorDescription> description;
};

struct Graph {
  std::string name;
  std::vector<Operator> operators;
  std::vector<Port> outputs;
  /// Of ONNX, which has no operators for them. Weights are no inputs.
  std::vector<NamedTensor> declared_inputs;
  std::vector<NamedTensor> declared_outputs;
};

enum class FileFormat : std::uint8_t { kOm, kAtcJson, kGeProto, kGeOnnx, kOnnx };

/// "atc_json"
std::string_view format_word(FileFormat format);
/// "ATC JSON"
std::string_view format_title(FileFormat format);

/// A network as its file has it: nothing is reordered, merged or validated.
struct Model {
  FileFormat format = FileFormat::kAtcJson;
  std::string soc_version;
  std::string atc_version;
  std::vector<Graph> graphs;  ///< the root first
};

}  // namespace ascendtool::model
