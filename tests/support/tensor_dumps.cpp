#include "support/tensor_dumps.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "accuracy/dump/formats/torch_file.h"
#include "base/io/folder.h"
#include "base/io/output_file.h"
#include "base/text/text.h"
#include "tensor/encoding.h"

namespace ascendtool::test {
namespace {

std::string given_item(const Scratch& scratch, const std::string& folder, const std::string& name,
                       const Given& given) {
  if (const auto* text = std::get_if<std::string>(&given))
    return *text == "null" ? *text : scalar_item(contains(*text, ".") ? "float" : "int", *text);
  const auto& array = std::get<Array>(given);
  write_array(scratch, folder + "/dump_tensor_data/" + name + ".pt", array);
  const std::vector<double>& values = array.values;
  return tensor_item({std::ranges::max(values), std::ranges::min(values),
                      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()),
                      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0)),
                      fmt::format("torch.{}", traits(array.type).name),
                      fmt::format("[{}]", fmt::join(array.shape, ", ")),
                      fmt::format(R"("data_name": "{}.pt")", name)});
}

}  // namespace

Array array_of(Shape shape, const std::function<double(std::int64_t)>& value, ElementType type) {
  std::vector<double> values;
  values.reserve(static_cast<std::size_t>(element_count(shape)));
  for (std::int64_t i = 0; i < element_count(shape); ++i) values.push_back(value(i));
  values = values_of(view_of(type, shape, values));
  return {std::move(shape), std::move(values), type};
}

Array Array::changed(const std::function<double(std::int64_t, double)>& change) const {
  return array_of(shape, [&](std::int64_t i) { return change(i, (*this)[i]); }, type);
}

Array Array::as(ElementType other) const {
  return array_of(shape, [&](std::int64_t i) { return (*this)[i]; }, other);
}

Array random_array(Dice& dice, Shape shape, ElementType type) {
  return array_of(std::move(shape), [&](std::int64_t) { return 2.5 * dice.bell(); }, type);
}

Array linear_of(const Array& input, const Array& weight) {
  const std::int64_t outputs = weight.shape[0];
  const std::int64_t width = weight.shape[1];
  Shape shape = input.shape;
  shape.back() = outputs;
  const auto element = [&](std::int64_t i) {
    double sum = 0;
    for (std::int64_t k = 0; k < width; ++k)
      sum += input[i / outputs * width + k] * weight[i % outputs * width + k];
    return sum;
  };
  return array_of(shape, element, input.type);
}

std::string write_array(const Scratch& scratch, const std::string& name, const Array& array) {
  const std::string path = scratch.path(name);
  OutputFile file(parent_of(path));
  dump::write_torch_tensor(view_of(array.type, array.shape, array.values), file);
  return file.publish(file_name_of(path));
}

void write_tensor_dump(const Scratch& scratch, const std::string& folder,
                       const std::vector<TensorCall>& calls) {
  Calls written;
  for (const TensorCall& call : calls) {
    const auto list = [&](const char* group, const std::vector<Given>& items) {
      std::vector<std::string> texts;
      texts.reserve(items.size());
      for (const Given& item : items)
        texts.push_back(
            given_item(scratch, folder, fmt::format("{}.{}.{}", call.name, group, texts.size()), item));
      return join(texts, ", ");
    };
    const auto members = [&](const Named& items) {
      std::vector<std::string> texts;
      for (const auto& [key, item] : items)
        texts.push_back(
            fmt::format(R"("{}": {})", key, given_item(scratch, folder, call.name + "." + key, item)));
      return join(texts, ", ");
    };
    const std::string entry =
        fmt::format(R"({{"input_args": [{}], "input_kwargs": {{{}}}, "parameters": {{{}}}, "output": [{}]}})",
                    list("input", call.inputs), members(call.keywords), members(call.parameters),
                    list("output", call.outputs));
    written.push_back({call.name, call.parent, entry});
  }
  write_framework_dump(scratch, folder, written, {.task = "tensor"});
}

}  // namespace ascendtool::test
