#include "model/reading.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "accuracy/mapping/operators/network.h"
#include "ascendtool/advise.h"
#include "base/error.h"
#include "base/text/text.h"
#include "model/data_types.h"
#include "support/errors.h"
#include "support/model_files.h"
#include "support/scratch.h"
#include "tensor/dice.h"

namespace ascendtool::test {
namespace {

using model::FileFormat;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr auto kKeys =
    std::to_array<std::string_view>({"_pattern", "_kernelname", "flag", "names", "numbers", "scope"});

constexpr std::string_view kOutline = R"(
    MODEL soc_version=Ascend310P3 atc_version=7.1.0;
    x Data dims=-1,300 dtype=1 layout=NCHW;
    a::b Split x - outputs=2 _pattern=Opaque _kernelname=te_split names=[p,q] numbers=[0,-2,5000000000] other=1;
    sum Add a::b:1 a::b:0 ^x dims= dtype=3 flag=true names=r scope=0 c_pattern=NotMine;
    OUTPUT sum:0;
    GRAPH body; x Data dims=?)";

constexpr std::string_view kListing = R"(main -> sum:0
x Data() -> float [-1,300] NCHW
a::b Split(x:0, -) float [-1,300] NCHW float16 [1,8] ND -> float16 [1,8] ND float16 [1,8] ND _pattern=Opaque _kernelname=te_split names=[p,q] numbers=[0,-2,5000000000]
sum Add(a::b:1, a::b:0, ^x) float16 [1,8] ND float16 [1,8] ND -> int8 [] ND flag=1 names=r scope=0
body ->
x Data() ->
)";

std::string input_text(const model::Input& input) {
  switch (input.kind) {
    case model::InputKind::kAbsent: return "-";
    case model::InputKind::kData: return fmt::format("{}:{}", input.port.producer, input.port.output);
    case model::InputKind::kControl: return fmt::format("^{}", input.port.producer);
    case model::InputKind::kWeight: return fmt::format("weight {}", input.port.producer);
    default: return fmt::format("outer {}", input.port.producer);
  }
}

std::string tensor_text(const model::TensorDescription& tensor) {
  if (!tensor.dims) return " ?";
  const std::map<std::string, std::string> types{
      {"DT_FLOAT", "float"}, {"DT_FLOAT16", "float16"}, {"DT_INT8", "int8"}};
  return fmt::format(" {} [{}]{}{}", types.at(std::string(tensor.data_type)), fmt::join(*tensor.dims, ","),
                     tensor.layout.empty() ? "" : " ", tensor.layout);
}

std::string operator_text(const model::Operator& op) {
  std::vector<std::string> inputs;
  std::ranges::transform(op.inputs, std::back_inserter(inputs), input_text);
  std::string text = fmt::format("{} {}({})", op.name, op.type, join(inputs, ", "));
  for (const auto& tensor : op.input_descriptions) text += tensor_text(tensor);
  text += " ->";
  for (const auto& tensor : op.outputs) text += tensor_text(tensor);
  for (const std::string_view key : kKeys) {
    const model::Attribute* const found = op.attributes.find(key);
    if (found == nullptr) continue;
    const std::string values =
        fmt::format("{}{}", fmt::join(found->texts, ","), fmt::join(found->numbers, ","));
    text += fmt::format(" {}={}", key, found->is_list ? "[" + values + "]" : values);
  }
  return text;
}

std::string listing(const model::Model& model) {
  std::string text;
  for (const model::Graph& graph : model.graphs) {
    text += fmt::format("{} ->", graph.name);
    for (const model::Port& port : graph.outputs) text += fmt::format(" {}:{}", port.producer, port.output);
    for (const model::Operator& op : graph.operators) text += "\n" + operator_text(op);
    text += "\n";
  }
  return text;
}

struct Encoded {
  std::string title;
  FileFormat format;
  std::string bytes;
};

std::vector<Encoded> ge_files(std::string_view outline) {
  const Message plain = ge_model(outline);
  const Message old = ge_model(outline, {.prefixes_keys = true});
  const Message coded = ge_model(outline, {.compresses_attributes = true});
  const Message both = ge_model(outline, {.compresses_attributes = true, .prefixes_keys = true});
  return {{"version 1", FileFormat::kOm, om_bytes({as_wire(old)}, OmLayout::kVersion1)},
          {"32-bit tables", FileFormat::kOm, om_bytes({as_wire(plain, false)}, OmLayout::kVersion2)},
          {"64-bit tables", FileFormat::kOm, om_bytes({as_wire(plain)}) + "past the end"},
          {"compressed", FileFormat::kOm, om_bytes({as_wire(coded)})},
          {"compressed, unpacked", FileFormat::kOm, om_bytes({as_wire(both, false)})},
          {"JSON", FileFormat::kAtcJson, " \n" + as_json(plain)},
          {"old JSON", FileFormat::kAtcJson, as_json(old)},
          {"text", FileFormat::kGeProto, as_text(old)},
          {"compressed text", FileFormat::kGeProto, as_text(coded)},
          {"ge_onnx", FileFormat::kGeOnnx, as_text(ge_onnx_model(outline))}};
}

std::string with_byte(std::string bytes, std::size_t offset, char value) {
  bytes.at(offset) = value;
  return bytes;
}

class ModelReading : public testing::Test {
 protected:
  /// The name of the file says nothing true about its format.
  std::string write(std::string_view bytes) const {
    std::filesystem::remove(scratch.path("model.bin"));
    return scratch.write("model.bin", bytes);
  }
  model::Model read(std::string_view bytes) const { return model::read_model(write(bytes), kKeys); }
  std::string refusal(std::string_view bytes) const {
    return error_of([&] { advise_fusions({write(bytes)}); });
  }
  static std::string onnx_bytes(Message graph) {
    graph.push_back(text_field(2, "name", "main"));
    return as_wire(onnx_model_of(graph));
  }

  Scratch scratch;
};

TEST_F(ModelReading, EveryGeFormatGivesTheSameModel) {
  for (const Encoded& file : ge_files(kOutline)) {
    SCOPED_TRACE(file.title);
    const model::Model model = read(file.bytes);
    EXPECT_EQ(model.format, file.format);
    EXPECT_EQ(listing(model), kListing);
    if (file.format == FileFormat::kGeOnnx) continue;
    EXPECT_EQ(model.soc_version, "Ascend310P3");
    EXPECT_EQ(model.atc_version, "7.1.0");
  }
}

TEST_F(ModelReading, NamesSurviveEveryEncoding) {
  const std::string name =
      "卷积\"'\\n\n{#}\x01"
      "7";
  for (const Encoded& file : ge_files(name + " Relu"))
    EXPECT_EQ(read(file.bytes).graphs.at(0).operators.at(0).name, name) << file.title;
}

TEST_F(ModelReading, TextMayBeWrittenByHand) {
  EXPECT_EQ(listing(read(R"(# a comment
      graph: { name: 'a\n\x41\101' "b"  unknown { deep { s: "}" } f: [1.5, -inf] }
        op { name: "r", type: "Relu"; input: ["p:0", "q:1"]  # }
             output_desc { dtype: 3 shape { dim: [2, 3] dim: 4 } } } })")),
            "a\nAAb ->\nr Relu(p:0, q:1) -> int8 [2,3,4]\n");
}

TEST_F(ModelReading, CommentsAndUnusedStringsNeedNotBeUtf8) {
  EXPECT_EQ(listing(read("\uFEFF# \xBE\xED\r\nname: '\xBB\xFD'\r\n" + as_text(ge_model(kOutline)))),
            kListing);
}

TEST_F(ModelReading, LaterModelsAddOnlyNewGraphsAndHaveTheirOwnTables) {
  const std::vector<std::string> models{
      as_wire(ge_model("a Relu dims=? names=x; GRAPH sub; b Relu dims=?", {.compresses_attributes = true})),
      as_wire(ge_model("GRAPH sub; repeated Relu")),
      as_wire(ge_model("GRAPH new; c Relu dims=? _pattern=y", {.compresses_attributes = true}))};
  for (const OmLayout layout : {OmLayout::kVersion2, OmLayout::kVersion2Wide}) {
    EXPECT_EQ(listing(read(om_bytes(models, layout))),
              "main ->\na Relu() -> names=x\nsub ->\nb Relu() ->\nnew ->\nc Relu() -> _pattern=y\n");
  }
}

TEST_F(ModelReading, NoModelCountMeansOneAndVersionOneHasNoFlowModels) {
  const std::string model = as_wire(ge_model(kOutline));
  EXPECT_EQ(listing(read(with_byte(om_bytes({model}), 156, 0))), kListing);
  EXPECT_EQ(listing(read(with_byte(om_bytes({model}, OmLayout::kVersion1), 82, 3))), kListing);
}

TEST_F(ModelReading, FindsTheGraphBehindFiveGigabytesOfWeights) {
  constexpr std::uint64_t kWeightBytes = std::uint64_t{5} << 30;
  const OmFile file = om_around_weights({as_wire(ge_model(kOutline))}, OmLayout::kVersion2Wide, kWeightBytes);
  const std::string path = write(file.head);
  std::filesystem::resize_file(path, file.head.size() + kWeightBytes);  // a hole, which takes no space
  std::ofstream(path, std::ios::binary | std::ios::app) << file.tail;
  EXPECT_EQ(listing(model::read_model(path, kKeys)), kListing);
}

TEST_F(ModelReading, OnnxNamesItsNodesAndTellsWeightsFromInputs) {
  const model::Model model = read(onnx_bytes(
      {onnx_node("", "Conv", "x w -", "t"), onnx_node("twice", "Split", "t", "u v"),
       onnx_node("twice", "Add", "v u", "y"), onnx_initializer("w"), onnx_value(OnnxRole::kInput, "x"),
       onnx_value(OnnxRole::kInput, "w"), onnx_value(OnnxRole::kInner, "t", "batch 8"),
       onnx_value(OnnxRole::kInner, "v", "2 3", 1), onnx_value(OnnxRole::kOutput, "y", "4", 3)}));
  EXPECT_EQ(model.format, FileFormat::kOnnx);
  EXPECT_EQ(listing(model), R"(main -> twice_2:0
Conv_0 Conv(outer x, weight w, -) -> ?
twice Split(Conv_0:0) -> ? float [2,3]
twice_2 Add(twice:1, twice:0) -> int8 [4]
)");
}

TEST_F(ModelReading, OnnxBodiesAreGraphsWhoseOuterTensorsTheirOwnerReads) {
  const Message loop{text_field(2, "name", "loop"), onnx_node("deep", "Add", "a local", "d")};
  const Message yes{text_field(2, "name", "then"), onnx_node("n", "Mul", "b b", "local"),
                    onnx_node("repeat", "Loop", "", "l", {loop})};
  const Message no{text_field(2, "name", "else"), onnx_node("n", "Neg", "b", "e")};
  EXPECT_EQ(listing(read(
                onnx_bytes({onnx_value(OnnxRole::kInput, "x"), onnx_node("p", "Relu", "x", "a"),
                            onnx_node("q", "Relu", "x", "b"), onnx_node("if", "If", "x", "y", {yes, no})}))),
            R"(main ->
p Relu(outer x) -> ?
q Relu(outer x) -> ?
if If(outer x, q:0, p:0) -> ?
then ->
n Mul(outer b, outer b) -> ?
repeat Loop(outer a, n:0) -> ?
loop ->
deep Add(outer a, outer local) -> ?
else ->
n Neg(outer b) -> ?
)");
}

TEST_F(ModelReading, RefusalsNameTheFileAndTheCause) {
  const Message model = ge_model("x Data; r Relu x");
  const std::string wide = om_bytes({as_wire(model)});
  const std::string narrow = om_bytes({as_wire(model)}, OmLayout::kVersion2);
  const std::string text = as_text(model);
  Message without_tables = ge_model("r Relu flag=true", {.compresses_attributes = true});
  std::erase_if(without_tables, [](const Field& field) { return field.tag == 11; });
  const std::vector<std::pair<std::string, std::string>> cases{
      {"PICO and more", "SVP"},
      {"PK\x03\x04 and more", "zip"},
      {"", "unknown format"},
      {"\x01\x02\x03\x04", "unknown format"},
      {"name of a thing", "unknown format"},
      {"```json\n{}\n```", "unknown format.*starts with '```json'"},
      {"graph {\n op { name： \"a\" } }", "line 2.*unexpected `：`"},
      {"graph {\n\u00A0op { name: 'a' } }", "line 2.*unexpected `\u00A0`, a no-break space"},
      {"graph {\n op { name: '\xBE\xED' } }", "line 2 is not UTF-8 text; save it as UTF-8"},
      {"{\"graph\": [{\"name\": \"\xBE\xED\"}]}", "save it as UTF-8"},
      {std::string("\xFF\xFE{\0}\0", 6), "save it as UTF-8"},
      {"graph { op { name: “a” } }", "unexpected `“`"},
      {"graph { op { unknown < name: 'a' > } }", "unexpected `<`"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "unknown format"},
      {with_byte(wide, 80, 1), "encrypted"},
      {with_byte(wide, 82, 3), "flow model"},
      {with_byte(wide, 82, 5), "bundle"},
      {wide.substr(0, 255), "truncated"},
      {wide.substr(0, wide.size() - 1), "truncated"},
      {narrow.substr(0, narrow.size() - 1), "truncated"},
      {text.substr(0, text.size() - 2), "truncated"},
      {text.substr(0, text.find("Relu")), "truncated"},
      {"ir_version: 4 graph { node {", "truncated"},
      {with_byte(wide, 156, 2), "partition"},              // a second table
      {with_byte(wide, 257, 1), "partition"},              // 259 entries
      {with_byte(wide, 256 + 8 + 15, -1), "partition"},    // the first offset
      {with_byte(narrow, 256 + 4 + 11, -1), "partition"},  // the first size
      {om_of("reader Relu ghost"), "reader.*ghost"},
      {om_of("ghost Data; GRAPH sub; reader Relu ^ghost"), "reader.*ghost"},
      {onnx_bytes({onnx_node("reader", "Relu", "ghost", "y")}), "reader.*ghost"},
      {om_of("twin Data; twin Relu"), "duplicate.*twin"},
      {om_of("behind Relu on1; on1 Relu on2; on2 Relu ^on1"), "cycle.*on[12]"},
      {om_of("itself Relu itself"), "cycle.*itself"},
      {onnx_bytes({onnx_node("on1", "Relu", "b", "a"), onnx_node("on2", "Relu", "a", "b")}), "cycle.*on[12]"},
      // In any words:
      {om_bytes({"\x3A\x7F"}), "."},
      {om_bytes({""}), "."},
      {om_bytes({as_wire(without_tables)}), "."},
      {"\x08\x07", "."},
      {"name: \"no graph\"", "."},
      {R"({"graph": [{"op": ["x"]}]})", "no message"},
      {om_bytes({"\x3A\x02\x30\x01"}), "no message"},
      {"graph { ] }", "."}};
  for (const auto& [bytes, words] : cases)
    EXPECT_THAT(refusal(bytes), AllOf(HasSubstr("model.bin"), ContainsRegex(words))) << printable(bytes);
}

TEST_F(ModelReading, OtherJsonWithAGraphIsNoModel) {
  for (const char* text : {R"({"graph": {"nodes": [1]}})", R"({"graph": "x"})", R"({"graph": null})"})
    EXPECT_THAT(refusal(text), HasSubstr("not the network JSON")) << text;
}

TEST_F(ModelReading, ADimensionThatIsNoNumberMakesTheShapeUnknown) {
  const model::Model model =
      read(R"({"graph": [{"op": [{"output_desc": [{"shape": {"dim": [null, 3]}}]}]}]})");
  EXPECT_EQ(model.graphs.at(0).operators.at(0).outputs.at(0)->dims, std::nullopt);
}

TEST_F(ModelReading, ATensorTakesNothingFromTheOneBefore) {
  EXPECT_EQ(listing(read(R"(graph { op { name: "a" type: "Split"
      output_desc { dtype: 3 shape { dim: 2 } layout: "NZ" } output_desc { dtype: 3 }
      output_desc { dtype: 3 shape { dim: many } } output_desc { dtype: 1 } } })")),
            " ->\na Split() -> int8 [2] NZ int8 [] ? float []\n");
}

TEST_F(ModelReading, AGraphThatIsReadInPiecesKeepsItsOrder) {
  constexpr int kOperators = 4097;
  std::string outline = "GRAPH first; a Relu dims=?; GRAPH long";
  std::string expected = "first ->\na Relu() ->\nlong ->\n";
  for (int i = 0; i < kOperators; ++i) {
    // More kinds of tensors and attributes than are remembered, and each comes again.
    outline += fmt::format("; e{} Relu dims={} scope={}", i, i % 600, i % 700);
    expected += fmt::format("e{} Relu() -> float16 [{}] ND scope={}\n", i, i % 600, i % 700);
  }
  const Message model = ge_model(outline + "; GRAPH last; z Relu dims=?");
  Workers workers(3);
  for (const std::string& bytes : {om_bytes({as_wire(model)}), as_json(model), as_text(model)})
    EXPECT_EQ(listing(model::read_model(write(bytes), kKeys, workers)), expected + "last ->\nz Relu() ->\n");
}

TEST_F(ModelReading, EqualTensorsAndAttributesAreHeldOnce) {
  const model::Model model = read(om_of("a Relu scope=1; b Relu a scope=1; c Relu b scope=2 layout=NZ"));
  const std::vector<model::Operator>& ops = model.graphs.at(0).operators;
  EXPECT_EQ(&*ops[0].outputs.at(0), &*ops[1].outputs.at(0));
  EXPECT_EQ(ops[0].attributes.find("scope"), ops[1].attributes.find("scope"));
  EXPECT_EQ(ops[2].outputs.at(0)->layout, "NZ");
  EXPECT_EQ(ops[2].attributes.number("scope"), 2);
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

TEST_F(ModelReading, ACountPastItsLimitIsRefusedByName) {
  const auto in_graph = [](const std::string& fields) {
    return om_bytes({as_wire({text_field(7, "graph", fields)})});
  };
  const std::string dims = "1" + repeated(",1", 64);
  const std::string long_name(1 << 20, 'n');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"65536 graphs", repeated("graph {} ", 65'537)},
      {"65536 graphs", "ir_version: 4 graph { node { attribute {" + repeated("graphs {} ", 65'536) + "} } }"},
      {"2097152 operators", in_graph(repeated({"\x32\0", 2}, 2'097'153))},
      {"2097152 tensors", in_graph(repeated({"\x2A\0", 2}, 2'097'153))},
      {"64 dimensions", om_of("x Data dims=" + dims)},
      {"64 dimensions", as_json(ge_model("x Data dims=" + dims))},
      {"64 dimensions", as_text(ge_onnx_model("x Data dims=" + dims))},
      {"64 dimensions", as_wire(onnx_model("x Data dims=" + dims))},
      {"256 MiB of names", onnx_bytes({onnx_node(long_name, "Relu", "", "t"),
                                       onnx_node("sum", "Sum", "t" + repeated(" t", 256), "y")})}};
  for (const auto& [limit, bytes] : cases) EXPECT_THAT(refusal(bytes), HasSubstr("limit of " + limit));
  EXPECT_EQ(refusal(om_of("x Data dims=" + dims.substr(2))), "no error");
}

TEST_F(ModelReading, CompressedAttributesMayNotExpandWithoutBound) {
  const std::string indices = fmt::format("{}", fmt::join(std::vector(600, 0), ","));
  const std::string text = fmt::format(
      R"(graph {{ op {{ attr {{ key: "\000\001" value {{ list {{ i: [{}] }} }} }} }} }}
         attr {{ key: "attr_name_enum" value {{ list {{ s: "_pattern" }} }} }}
         attr {{ key: "attrs_use_string_value" value {{ list {{ b: true }} }} }}
         attr {{ key: "attr_value_enum" value {{ list {{ s: "{}" }} }} }})",
      indices, std::string(1 << 20, 'x'));
  EXPECT_THAT(refusal(text), HasSubstr("limit of 512 MiB"));
}

TEST_F(ModelReading, DeepNestingIsRefusedWithoutExhaustingTheStack) {
  std::string text = "ir_version: 4 graph {";
  for (int i = 0; i < 20'000; ++i) text += "node { attribute { g {";
  EXPECT_THAT(refusal(text + std::string(60'001, '}')), ContainsRegex("model.bin.*limit of 256 levels"));
}

TEST_F(ModelReading, ARepeatedNameStopsAdviceButNoComparison) {
  const std::string path = write(om_of("x Data; twin Relu x id=1; twin Relu x id=2"));
  Workers workers(1);
  EXPECT_EQ(error_of([&] { mapping::read_network(path, false, workers); }), "no error");
  EXPECT_THAT(error_of([&] { advise_fusions({path}); }), HasSubstr("duplicate"));
}

std::string damaged(std::string bytes, Dice& dice) {
  const auto place = [&] { return static_cast<std::size_t>(dice.between(0, std::ssize(bytes) - 1)); };
  if (dice.one_in(4)) return bytes.substr(0, place());
  if (dice.one_in(4)) return bytes.erase(place(), 1);
  for (std::int64_t count = dice.between(1, 3); count > 0; --count) {
    const char letter = dice.one_in(2) ? bytes[place()] : static_cast<char>(dice.bits());
    bytes[place()] = letter;
  }
  return bytes;
}

TEST_F(ModelReading, ADamagedFileGivesAModelOrAFileError) {
  constexpr std::string_view kSmall = R"(x Data; w Const; c Conv2D x w _pattern=Convolution pass_name=[p,q];
      r Relu c fusion_scope=-1 _kernelname=te_relu; out NetOutput r)";
  std::vector<Encoded> files = ge_files(kSmall);
  files.push_back({"ONNX", FileFormat::kOnnx, as_wire(onnx_model(kSmall))});
  for (const Encoded& file : files) {
    for (std::uint64_t seed = 0; seed < 250; ++seed) {
      Dice dice(seed);
      const std::string path = write(damaged(file.bytes, dice));
      try {
        advise_fusions({path});
      } catch (const FileError& error) {
        EXPECT_EQ(error.path(), path);
      } catch (const std::exception& error) {
        ADD_FAILURE() << file.title << ", seed " << seed << ": " << error.what();
      }
    }
  }
}

TEST_F(ModelReading, TypesHaveTheirWidths) {
  const auto bits = [](const model::Model& model) {
    return model::byte_count(model.graphs.at(0).operators.at(0).outputs.at(0)).value_or(0);  // of 8 elements
  };
  using Table = std::map<std::uint64_t, std::vector<int>>;
  for (const auto& [width, numbers] : Table{{0, {0, 13, 23, 26, 99}},
                                            {4, {28}},
                                            {8, {3, 4, 11, 18, 21}},
                                            {16, {2, 5, 6, 19, 22, 27}},
                                            {32, {1, 7, 9, 20}},
                                            {64, {8, 10, 12, 16}},
                                            {128, {17}}}) {
    for (const int number : numbers)
      EXPECT_EQ(bits(read(om_of(fmt::format("x Data dtype={}", number)))), width) << "GE's " << number;
  }
  for (const auto& [width, numbers] :
       Table{{8, {2, 3, 9}}, {16, {4, 5, 10, 16}}, {32, {1, 6, 12}}, {64, {7, 11, 13}}}) {
    for (const int number : numbers) {
      const Message graph{onnx_node("r", "Relu", "", "y"), onnx_value(OnnxRole::kOutput, "y", "8", number)};
      EXPECT_EQ(bits(read(onnx_bytes(graph))), width) << "ONNX's " << number;
    }
  }
}

}  // namespace
}  // namespace ascendtool::test
