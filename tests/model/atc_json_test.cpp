#include <gmock/gmock.h>

#include <array>

#include "model/reading.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool::model {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Model read(std::string_view text) {
  constexpr std::array<std::string_view, 4> kKeys{"text", "flag", "list", "empty"};
  return read_model(test::Scratch().write("model.json", text), kKeys);
}

TEST(AtcJson, KeepsGraphsAsWrittenWithTheWantedAttributes) {
  const Model model = read(R"({"graph": [{"name": "g", "op": [
      {"name": "a", "type": "Add", "id": "7", "input": ["", "b:-1"], "output_desc": [{"dtype": 2}, {"dtype": "DT_INT8"}],
       "attr": [{"key": "other", "value": null}, {"value": {"s": "x"}, "key": "text"}, {"key": "flag", "value": {"b": true}},
                {"key": "list", "value": {"list": {"i": [1, "-2"]}}}, {"key": "empty", "value": {"list": {"val_type": 1}}}]},
      {"name": "a", "attr": null}]}, {}]})");
  ASSERT_EQ(model.graphs.size(), 2U);
  ASSERT_EQ(model.graphs[0].operators.size(), 2U);
  const Operator& op = model.graphs[0].operators[0];
  EXPECT_EQ(op.id, 7);
  EXPECT_EQ(model.graphs[0].operators[1].id, 0);
  EXPECT_THAT(op.inputs, ElementsAre(FieldsAre(InputKind::kAbsent, _),
                                     FieldsAre(InputKind::kControl, FieldsAre("b", -1))));
  EXPECT_EQ(op.outputs.at(0)->data_type, "DT_FLOAT16");
  EXPECT_EQ(op.outputs.at(1)->data_type, "DT_INT8");
  const std::vector<Attribute> attributes(op.attributes.all.begin(), op.attributes.all.end());
  EXPECT_THAT(attributes, ElementsAre(FieldsAre("text", ElementsAre("x"), IsEmpty(), false),
                                      FieldsAre("flag", IsEmpty(), ElementsAre(1), false),
                                      FieldsAre("list", IsEmpty(), ElementsAre(1, -2), true),
                                      FieldsAre("empty", IsEmpty(), IsEmpty(), true)));
}

TEST(AtcJson, SaysWhyAFileIsNone) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {R"({"graph": [)", "ends too early"},
      {"{\n\"graph\": [],\n}", "line 3"},
      {R"({"graph": )" + std::string(2000, '[') + std::string(2000, ']') + "}", "nested"},
      {"{}", "\"graph\""},
      {"[]", "unknown format"}};
  for (const auto& c : cases) EXPECT_THAT(test::error_of([&] { read(c.first); }), HasSubstr(c.second));
}

TEST(AtcJson, AnEdgeIsSplitAtItsLastColon) {
  EXPECT_THAT(parse_input("aten::add:1:2"), FieldsAre(InputKind::kData, FieldsAre("aten::add:1", 2)));
  EXPECT_THAT(parse_input("aten::add"), FieldsAre(InputKind::kData, FieldsAre("aten::add", 0)));
}

}  // namespace
}  // namespace ascendtool::model
