#include <gmock/gmock.h>

#include "accuracy/dump/file_sets.h"
#include "accuracy/dump/formats/npz.h"
#include "accuracy/dump/formats/safetensors.h"
#include "support/container_files.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "tensor/encoding.h"

namespace ascendtool::dump {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Container : public testing::Test {
 protected:
  std::string failure_of_safetensors(const std::string& bytes) const {
    return test::error_of([&] {
      for (const NamedTensor& named : read_safetensors(scratch.write("a.safetensors", bytes))) named.open();
    });
  }

  test::Scratch scratch;
};

TEST_F(Container, SafetensorsAreViewsOfTheFileInTheOrderOfTheirNames) {
  const std::vector<NamedTensor> tensors = read_safetensors(scratch.write(
      "a.safetensors", test::safetensors_bytes({{"l.10", {{1, 2}, Shape{2, 1}, ElementType::kBFloat16}},
                                                {"l.9", {{3}, Shape{}}}})));
  ASSERT_EQ(tensors.size(), 2U);
  EXPECT_EQ(tensors[0].name, "l.9");
  EXPECT_THAT(test::values_of(tensors[0].open().view), ElementsAre(3));
  EXPECT_EQ(tensors[1].type_name, "bfloat16");
  EXPECT_THAT(test::values_of(tensors[1].open().view), ElementsAre(1, 2));
  EXPECT_NE(tensors[1].open().view.storage.file(), nullptr);
}

TEST_F(Container, SaysWhatIsWrongWithSafetensors) {
  const auto with_entry = [](const std::string& entry) {
    return test::safetensors_bytes(R"({"a": )" + entry + "}", "12345678");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is not a safetensors file"},
      {"version https://git-lfs.github.com/spec/v1\n", "pointer of Git LFS"},
      {with_entry("{}").substr(0, 12), "claims a header of 9 bytes"},
      {with_entry("3"), "an entry describes no tensor"},
      {with_entry(R"({"shape": [2], "data_offsets": [0, 8]})"), "no valid 'dtype'"},
      {with_entry(R"({"dtype": "F32", "shape": [-2], "data_offsets": [0, 8]})"), "no valid 'shape'"},
      {with_entry(R"({"dtype": "F32", "shape": [2], "data_offsets": [8, 0]})"), "no valid 'data_offsets'"},
      {with_entry(R"({"dtype": "F32", "shape": [3], "data_offsets": [0, 12]})"), "is cut short"},
      {with_entry(R"({"dtype": "F32", "shape": [4294967296, 4294967296], "data_offsets": [0, 8]})"),
       "has 8 bytes for"},
      {test::safetensors_bytes({{std::string(1025, 'a'), {{1}}}}), "beyond the limit of 1024 bytes"}};
  for (const auto& [bytes, cause] : cases) EXPECT_THAT(failure_of_safetensors(bytes), HasSubstr(cause));
}

TEST_F(Container, ACompressedArrayIsInflatedAndCheckedOnlyWhenItIsOpened) {
  std::vector<double> values(100'000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * i % 65521);
  std::string bytes = test::npz_bytes({{"a", {values}}, {"b", {values}}}, true);
  bytes[bytes.size() / 4] ^= 1;
  const std::vector<NamedTensor> tensors = read_npz(scratch.write("a.npz", bytes));
  ASSERT_EQ(tensors.size(), 2U);
  EXPECT_FALSE(tensors[0].damage);
  EXPECT_THAT(test::error_of([&] { tensors[0].open(); }), HasSubstr("a.npy cannot be inflated"));
  EXPECT_EQ(test::values_of(tensors[1].open().view), values);
}

TEST_F(Container, AClosedFileThatHasShrunkGivesAnError) {
  const std::string bytes = test::safetensors_bytes({{"a", {{1, 2}}}});
  NamedTensor named = read_safetensors(scratch.write("a.safetensors", bytes)).front();
  named.close_file();
  EXPECT_THAT(test::values_of(named.open().view), ElementsAre(1, 2));
  scratch.write("a.safetensors", bytes.substr(0, bytes.size() - 1));
  EXPECT_THAT(test::error_of([&] { named.open(); }), HasSubstr("became shorter"));
}

TEST_F(Container, AnIndexCannotLeadOutOfItsFolder) {
  const std::string path =
      scratch.write("m.safetensors.index.json", R"({"weight_map": {"a": "../x.safetensors"}})");
  EXPECT_THAT(test::error_of([&] { read_shard_index(path); }), HasSubstr("no tensor file of its own folder"));
}

}  // namespace
}  // namespace ascendtool::dump
