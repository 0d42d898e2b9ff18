#include "support/model_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text/text.h"

namespace ascendtool::test {
namespace {

using Kind = Field::Kind;
using Texts = std::vector<std::string>;
using Settings = std::map<std::string, std::string>;

struct Operator {
  std::string name;
  std::string type;
  Texts inputs;
  Settings settings{{"dims", "1,8"},  {"dtype", "2"}, {"layout", "ND"},
                    {"outputs", "1"}, {"id", "0"},    {"reads", ""}};
  Settings attributes;
};

struct Graph {
  std::string name;
  std::vector<Operator> operators;
  Texts outputs;
};

struct Model {
  std::vector<Graph> graphs;
  Settings attributes;
};

Texts items_of(std::string_view list, char separator) {
  Texts items;
  for (const std::string_view item : split(list, separator)) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

void add_word(const std::string& word, Operator& op) {
  if (const std::size_t sign = word.find('='); sign != std::string::npos) {
    const std::string key = word.substr(0, sign);
    (op.settings.contains(key) || key.starts_with("out.") ? op.settings : op.attributes)[key] =
        word.substr(sign + 1);
  } else if (word == "-") {
    op.inputs.emplace_back();
  } else if (word.starts_with('^')) {
    op.inputs.push_back(word.substr(1) + ":-1");
  } else {
    op.inputs.push_back(contains(word, ":") ? word : word + ":0");
  }
}

Model parse(std::string_view outline) {
  Model model;
  for (const std::string& statement : items_of(outline, ';')) {
    const Texts words = items_of(statement, ' ');
    Operator op{words.at(0), words.at(1)};
    for (std::size_t i = op.name == "MODEL" ? 1 : 2; i < words.size(); ++i) add_word(words[i], op);
    if (op.name == "MODEL") {
      model.attributes = op.attributes;
    } else if (op.name == "GRAPH") {
      model.graphs.push_back({words[1]});
    } else if (op.name == "OUTPUT") {
      model.graphs.back().outputs.push_back(words[1]);
    } else {
      if (model.graphs.empty()) model.graphs.push_back({"main"});
      model.graphs.back().operators.push_back(op);
    }
  }
  return model;
}

std::vector<Settings> output_tensors(const Operator& op) {
  if (op.settings.at("dims") == "?") return {};
  return std::vector(std::stoul(op.settings.at("outputs")), op.settings);
}

std::vector<Settings> input_tensors(const Operator& op, const Graph& graph) {
  std::vector<Settings> tensors;
  for (const std::string& input : op.inputs) {
    if (input.ends_with(":-1")) break;
    const auto producer =
        std::ranges::find(graph.operators, input.substr(0, input.rfind(':')), &Operator::name);
    Settings tensor = producer == graph.operators.end() ? op.settings : producer->settings;
    if (!op.settings.at("reads").empty()) tensor["dims"] = op.settings.at("reads");
    if (tensor["dims"] == "?") break;
    tensors.push_back(tensor);
  }
  return tensors;
}

Field type_field(const Settings& tensor) {
  const std::map<int, std::string> names{{1, "DT_FLOAT"}, {2, "DT_FLOAT16"}, {3, "DT_INT8"}};
  const int number = std::stoi(tensor.at("dtype"));
  if (!names.contains(number)) return number_field(2, "dtype", number);
  return {2, "dtype", Kind::kEnum, names.at(number), number};
}

/// The fields of an `AttrDef`, or of its list.
Message values_of(const std::string& text) {
  const bool is_list = text.starts_with('[');
  const std::string star = is_list ? "*" : "";
  Message values;
  for (const std::string& item : is_list ? items_of(text.substr(1, text.size() - 2), ',') : Texts{text}) {
    if (item == "true" || item == "false") {
      values.push_back({5, "b" + star, Kind::kBoolean, "", item == "true" ? 1 : 0});
    } else if (const auto number = parse_integer(item)) {
      values.push_back(number_field(3, "i" + star, *number));
    } else {
      values.push_back(text_field(2, "s" + star, item));
    }
  }
  return values;
}

Field entry(int tag, const std::string& key, Message values, bool is_list) {
  if (is_list) values = {message_field(1, "list", values)};
  return message_field(tag, "attr*", {text_field(1, "key", key), message_field(2, "value", values)});
}

class GeWriter {
 public:
  explicit GeWriter(GeStyle style) : style_(style) {}

  Message write(const Model& model) {
    Message fields{text_field(1, "name", "model"), number_field(2, "version", 1)};
    for (const Graph& graph : model.graphs) {
      Message inside{text_field(1, "name", graph.name)};
      for (const std::string& output : graph.outputs) inside.push_back(text_field(5, "output*", output));
      for (const Operator& op : graph.operators) inside.push_back(operator_field(op, graph));
      fields.push_back(message_field(7, "graph*", inside));
    }
    for (const auto& [key, text] : model.attributes) fields.push_back(entry(11, key, values_of(text), false));
    if (!style_.compresses_attributes) return fields;
    fields.push_back(entry(11, "om_compress_version", values_of("1"), false));
    fields.push_back(entry(11, "attr_name_enum", names_, true));
    fields.push_back(entry(11, "attr_value_enum", strings_, true));
    fields.push_back(entry(11, "attrs_use_string_value", uses_strings_, true));
    return fields;
  }

 private:
  Field attribute_field(int tag, const std::string& key, const std::string& text) {
    Message values = values_of(text);
    const std::string written = style_.compresses_attributes ? compress(key, values) : key;
    return entry(tag, written, values, text.starts_with('['));
  }

  Field tensor_field(int tag, const char* name, const Settings& tensor) {
    Message dims;
    for (const std::string& dim : items_of(tensor.at("dims"), ','))
      dims.push_back(number_field(1, "dim*", std::stoll(dim)));
    Message fields{type_field(tensor), text_field(4, "layout", tensor.at("layout")),
                   number_field(10, "size", 96)};
    if (!dims.empty()) fields.push_back(message_field(3, "shape", dims));
    for (const auto& [key, text] : tensor) {
      if (key.starts_with("out.")) fields.push_back(attribute_field(5, key.substr(4), text));
    }
    return message_field(tag, name, fields);
  }

  Field operator_field(const Operator& op, const Graph& graph) {
    Message fields{text_field(1, "name", op.name), text_field(2, "type", op.type)};
    for (const std::string& input : op.inputs) fields.push_back(text_field(5, "input*", input));
    for (const auto& [key, text] : op.attributes) {
      const bool is_prefixed = style_.prefixes_keys && (key == "_pattern" || key == "_kernelname");
      fields.push_back(attribute_field(10, is_prefixed ? op.name + key : key, text));
    }
    if (op.settings.at("id") != "0")
      fields.push_back(number_field(21, "id", std::stoll(op.settings.at("id"))));
    fields.push_back(text_field(24, "src_name*", "not an edge"));
    for (const Settings& tensor : input_tensors(op, graph))
      fields.push_back(tensor_field(33, "input_desc*", tensor));
    for (const Settings& tensor : output_tensors(op))
      fields.push_back(tensor_field(34, "output_desc*", tensor));
    return message_field(6, "op*", fields);
  }

  void add_name(const std::string& name, bool uses_strings) {
    names_.push_back(text_field(2, "s*", name));
    uses_strings_.push_back({5, "b*", Kind::kBoolean, "", uses_strings ? 1 : 0});
  }

  /// Returns the coded key.
  std::string compress(const std::string& key, Message& values) {
    // Unused names after the first put the others on both sides of 127.
    while (!names_.empty() && names_.size() < 126) add_name(fmt::format("n{}", names_.size()), false);
    std::size_t index = std::ranges::find(names_, key, &Field::text) - names_.begin();
    if (index == names_.size()) add_name(key, !values.empty() && values[0].kind == Kind::kText);
    for (Field& value : values) {
      if (value.kind != Kind::kText) continue;
      strings_.push_back(text_field(2, "s*", value.text));
      value = number_field(3, "i" + value.name.substr(1), std::ssize(strings_) - 1);
    }
    std::string coded(1, '\0');
    do {
      coded += static_cast<char>(index % 127 + 1);
    } while ((index /= 127) > 0);
    return coded;
  }

  GeStyle style_;
  Message names_;
  Message strings_;
  Message uses_strings_;
};

Field onnx_attribute(const std::string& name, const std::string& text) {
  const bool is_list = text.starts_with('[');
  const Message values = values_of(text);
  const bool has_texts = !values.empty() && values[0].kind == Kind::kText;
  Message fields{text_field(1, "name", name)};
  for (const Field& value : values) {
    if (has_texts) {
      fields.push_back(is_list ? text_field(9, "strings*", value.text) : text_field(4, "s", value.text));
    } else if (is_list || value.number != 0) {
      fields.push_back(is_list ? number_field(8, "ints*", value.number) : number_field(3, "i", value.number));
    }
  }
  const std::string type = std::string(has_texts ? "STRING" : "INT") + (is_list ? "S" : "");
  fields.push_back({20, "type", Kind::kEnum, type, (has_texts ? 3 : 2) + (is_list ? 5 : 0)});
  return message_field(5, "attribute*", fields);
}

void add_flat_tensors(std::string_view role, const std::vector<Settings>& tensors, Message& node) {
  node.push_back(onnx_attribute(fmt::format("{}_desc_nums", role), std::to_string(tensors.size())));
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const auto key = [&](std::string_view part) { return fmt::format("{}_desc_{}:{}", role, part, i); };
    node.push_back(onnx_attribute(key("dtype"), type_field(tensors[i]).text));
    node.push_back(onnx_attribute(key("shape"), "[" + tensors[i].at("dims") + "]"));
    node.push_back(onnx_attribute(key("layout"), tensors[i].at("layout")));
  }
}

Message ge_onnx_graph(const Graph& graph) {
  Message fields;
  for (const Operator& op : graph.operators) {
    Field node = onnx_node(op.name, "ge:" + op.type, "", op.name + ":0");
    for (const std::string& input : op.inputs) node.fields.push_back(text_field(1, "input*", input));
    for (const auto& [key, text] : op.attributes) node.fields.push_back(onnx_attribute(key, text));
    add_flat_tensors("input", input_tensors(op, graph), node.fields);
    add_flat_tensors("output", output_tensors(op), node.fields);
    fields.push_back(node);
  }
  for (const std::string& output : graph.outputs) fields.push_back(onnx_value(OnnxRole::kOutput, output));
  return fields;
}

void put(std::string& bytes, std::size_t offset, std::uint64_t number, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) bytes.at(offset + i) = static_cast<char>(number >> (8 * i));
}

constexpr char kDirt = '\xA5';
constexpr std::string_view kLastPartition = "kernels";

std::string om_table(std::size_t word, std::uint64_t weight_bytes, std::uint64_t graph_bytes) {
  std::string table(10 * word, kDirt);
  put(table, 0, 3, 4);
  std::size_t at = word;
  std::uint64_t offset = 0;
  for (const auto& [type, size] :
       {std::pair<int, std::uint64_t>{1, weight_bytes}, {0, graph_bytes}, {77, kLastPartition.size()}}) {
    put(table, at, type, 4);
    put(table, at + word, offset, word);
    put(table, at + 2 * word, size, word);
    at += 3 * word;
    offset += size;
  }
  return table;
}

std::string om_header(OmLayout layout, std::size_t model_count, std::uint64_t length) {
  const bool is_wide = layout == OmLayout::kVersion2Wide;
  std::string header = "IMOD" + std::string(252, kDirt);
  put(header, 4, 256, 4);
  put(header, 8, layout == OmLayout::kVersion1 ? 0x10000000 : 0x20000000, 4);
  put(header, 76, is_wide ? 0 : length, 4);
  put(header, 80, 0, 4);
  if (layout == OmLayout::kVersion1) return header;
  put(header, 156, model_count, 4);
  put(header, 184, is_wide ? length : 0, 8);
  return header;
}

}  // namespace

Message ge_model(std::string_view outline, GeStyle style) { return GeWriter(style).write(parse(outline)); }

Message ge_onnx_model(std::string_view outline) {
  const Model model = parse(outline);
  Message root = ge_onnx_graph(model.graphs.at(0));
  for (const Graph& graph : std::span(model.graphs).subspan(1))
    root.push_back(onnx_node(graph.name, "subgraph", "", "", {ge_onnx_graph(graph)}));
  root.push_back(text_field(2, "name", model.graphs[0].name));
  return onnx_model_of(root);
}

Message onnx_model(std::string_view outline) {
  const Graph graph = parse(outline).graphs.at(0);
  const std::map<std::string, int> element_types{{"1", 1}, {"2", 10}, {"3", 3}};
  Message fields{text_field(2, "name", graph.name)};
  for (const Operator& op : graph.operators) {
    const auto value = [&](OnnxRole role, const std::string& name, const Settings& tensor) {
      return onnx_value(role, name, replace_all(tensor.at("dims"), ",", " "),
                        element_types.at(tensor.at("dtype")));
    };
    if (op.type == "Data") {
      fields.push_back(value(OnnxRole::kInput, op.name + ":0", op.settings));
    } else if (op.type == "Const") {
      fields.push_back(onnx_initializer(op.name + ":0"));
    } else if (op.type == "NetOutput") {
      for (std::size_t i = 0; i < op.inputs.size(); ++i)
        fields.push_back(value(OnnxRole::kOutput, op.inputs[i], input_tensors(op, graph).at(i)));
    } else {
      fields.push_back(onnx_node(op.name, op.type, join(op.inputs, " "), op.name + ":0"));
      fields.push_back(value(OnnxRole::kInner, op.name + ":0", op.settings));
    }
  }
  return onnx_model_of(fields);
}

Field onnx_node(const std::string& name, const std::string& type, std::string_view inputs,
                std::string_view outputs, const std::vector<Message>& bodies) {
  Message fields{text_field(3, "name", name), text_field(4, "op_type", type)};
  for (const std::string& input : items_of(inputs, ' '))
    fields.push_back(text_field(1, "input*", input == "-" ? "" : input));
  for (const std::string& output : items_of(outputs, ' ')) fields.push_back(text_field(2, "output*", output));
  for (const Message& body : bodies)
    fields.push_back(
        message_field(5, "attribute*", {text_field(1, "name", "body"), message_field(6, "g", body)}));
  return message_field(1, "node*", fields);
}

Field onnx_value(OnnxRole role, const std::string& name, std::string_view dims, int element_type) {
  Message shape;
  for (const std::string& dim : items_of(dims, ' ')) {
    const Field size =
        is_digits(dim) ? number_field(1, "dim_value", std::stoll(dim)) : text_field(2, "dim_param", dim);
    shape.push_back(message_field(1, "dim*", {size}));
  }
  const Field tensor = message_field(
      1, "tensor_type", {number_field(1, "elem_type", element_type), message_field(2, "shape", shape)});
  const char* const list = role == OnnxRole::kInput    ? "input*"
                           : role == OnnxRole::kOutput ? "output*"
                                                       : "value_info*";
  return message_field(static_cast<int>(role), list,
                       {text_field(1, "name", name), message_field(2, "type", {tensor})});
}

Field onnx_initializer(const std::string& name) {
  return message_field(5, "initializer*",
                       {text_field(8, "name", name), text_field(9, "raw_data", "weights")});
}

Message onnx_model_of(const Message& graph) {
  return {number_field(1, "ir_version", 7), message_field(7, "graph", graph)};
}

OmFile om_around_weights(const std::vector<std::string>& models, OmLayout layout,
                         std::uint64_t weight_bytes) {
  const std::size_t word = layout == OmLayout::kVersion2Wide ? 8 : 4;
  OmFile file{om_table(word, weight_bytes, models.at(0).size())};
  for (const std::string& model : models) {
    if (&model != models.data()) file.tail += om_table(word, 0, model.size());
    file.tail += model;
    file.tail += kLastPartition;
  }
  file.head.insert(0, om_header(layout, models.size(), file.head.size() + weight_bytes + file.tail.size()));
  return file;
}

std::string om_bytes(const std::vector<std::string>& models, OmLayout layout) {
  const std::string weights(13, kDirt);
  const OmFile file = om_around_weights(models, layout, weights.size());
  return file.head + weights + file.tail;
}

std::string om_of(std::string_view outline) {
  return om_bytes({as_wire(ge_model(outline, {.compresses_attributes = true}))});
}

}  // namespace ascendtool::test
