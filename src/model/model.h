#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ascendtool::model {

/// This is an immutable value whose copies share their memory. Most tensors and attributes of a model are
/// equal to others.
template <class Value>
class Shared {
 public:
  explicit Shared(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}

  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_.get(); }
  operator const Value&() const { return *value_; }  // NOLINT(google-explicit-constructor): as std::cref

  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

 private:
  std::shared_ptr<const Value> value_;
};

/// Shares a value with an equal one that it has seen recently. It needs a function `hash_of(value)`.
template <class Value>
class Deduplicator {
 public:
  const Shared<Value>& share(Value value) {
    std::optional<Shared<Value>>& slot = recent_[hash_of(value) % recent_.size()];
    if (!slot || **slot != value) slot.emplace(std::move(value));
    return *slot;
  }

 private:
  static constexpr std::size_t kSlots = 251;

  std::array<std::optional<Shared<Value>>, kSlots> recent_;
};

/// A single value is a list of one, and a boolean is 0 or 1. Values of other kinds leave both lists empty.
struct Attribute {
  std::string_view key;  ///< one of the keys that `read_model` was given
  std::vector<std::string> texts;
  std::vector<std::int64_t> numbers;
  bool is_list = false;

  bool operator==(const Attribute&) const = default;
};

struct Attributes {
  std::vector<Shared<Attribute>> all;

  /// Returns null if the attribute is absent.
  const Attribute* find(std::string_view key) const;
  /// Returns an empty text if the attribute is absent.
  std::string_view text(std::string_view key) const;
  std::optional<std::int64_t> number(std::string_view key) const;

  bool operator==(const Attributes&) const = default;
};

/// A negative dimension is dynamic.
using Dims = std::vector<std::int64_t>;

struct TensorDescription {
  std::string data_type;     ///< GE's name, such as "DT_FLOAT16"
  std::optional<Dims> dims;  ///< none if unknown; empty for a scalar
  std::string layout;
  Attributes attributes;  ///< empty for an input

  bool operator==(const TensorDescription&) const = default;
};

using TensorDescriptions = std::vector<Shared<TensorDescription>>;

std::size_t hash_of(const Attribute& attribute);
std::size_t hash_of(const TensorDescription& tensor);

/// A port names one output of an operator.
struct Port {
  std::string producer;
  std::int64_t output = 0;
};

enum class InputKind : std::uint8_t {
  kAbsent,   ///< an optional input that is not used
  kData,     ///< a tensor from the port
  kControl,  ///< no tensor; the port's operator only has to run first
  // The remaining kinds occur only in ONNX. Their port holds the tensor's name.
  kWeight,
  kOuter,      ///< an input of the graph, or a tensor of a graph around it
  kUndefined,  ///< a tensor that no graph defines
};

struct Input {
  InputKind kind = InputKind::kAbsent;
  Port port;
};

/// Parses GE's "producer:index". The producer's name may itself contain colons.
Input parse_input(std::string_view text);

struct Operator {
  std::string name;
  std::string type;
  std::int64_t id = 0;
  std::vector<Input> inputs;
  TensorDescriptions input_descriptions;  ///< the inputs as this operator sees them; the last may be missing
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
  /// Only ONNX has these, because it has no operators for a graph's inputs and outputs. Weights do not count
  /// as inputs.
  std::vector<NamedTensor> declared_inputs;
  std::vector<NamedTensor> declared_outputs;
};

enum class FileFormat : std::uint8_t { kOm, kAtcJson, kGeProto, kGeOnnx, kOnnx };

/// Returns a name for programs, such as "atc_json".
std::string_view format_word(FileFormat format);
/// Returns a name for people, such as "ATC JSON".
std::string_view format_title(FileFormat format);

/// This is a network as its file has it. Nothing is reordered, merged or validated.
struct Model {
  FileFormat format = FileFormat::kAtcJson;
  std::string soc_version;
  std::string atc_version;
  std::vector<Graph> graphs;  ///< the root graph first
};

}  // namespace ascendtool::model
