#pragma once

#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "support/framework_dumps.h"
#include "tensor/dice.h"
#include "tensor/element_type.h"
#include "tensor/shape.h"

// Framework dumps of the task `tensor`, whose values a test computes in float64.
namespace ascendtool::test {

/// Its values are exact in its type.
struct Array {
  Shape shape;
  std::vector<double> values;
  ElementType type = ElementType::kBFloat16;

  double operator[](std::int64_t index) const { return values.at(static_cast<std::size_t>(index)); }
  /// Returns an array of the same shape, with `change(index, value)` of each element, rounded.
  Array changed(const std::function<double(std::int64_t, double)>& change) const;
  Array as(ElementType other) const;
};

/// Rounds `value(index)` of each element to the type.
Array array_of(Shape shape, const std::function<double(std::int64_t)>& value,
               ElementType type = ElementType::kBFloat16);
Array random_array(Dice& dice, Shape shape, ElementType type = ElementType::kBFloat16);
/// `weight` has a row for each output. The result has the type of `input`.
Array linear_of(const Array& input, const Array& weight);

/// Writes a .pt file, and returns its path.
std::string write_array(const Scratch& scratch, const std::string& name, const Array& array);

/// An array, or any other value as JSON.
using Given = std::variant<Array, std::string>;
using Named = std::vector<std::pair<std::string, Given>>;

struct TensorCall {
  std::string name;
  std::string parent;
  std::vector<Given> inputs;
  std::vector<Given> outputs;
  Named parameters;
  Named keywords;
};

/// The calls are in order of completion.
void write_tensor_dump(const Scratch& scratch, const std::string& folder,
                       const std::vector<TensorCall>& calls);

}  // namespace ascendtool::test
