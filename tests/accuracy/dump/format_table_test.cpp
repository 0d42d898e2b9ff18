#include "accuracy/dump/formats/format_table.h"

#include <gmock/gmock.h>

#include "accuracy/dump/plain_files.h"
#include "support/scratch.h"
#include "support/tensor_files.h"
#include "tensor/encoding.h"

namespace ascendtool::dump {
namespace {

TEST(FormatTable, FindsAFormatByExtensionOrByContent) {
  EXPECT_EQ(format_by_extension("a.b.NPY")->name, "npy");
  EXPECT_EQ(format_by_extension("a.0.1.quant")->name, "dump");
  EXPECT_EQ(format_by_extension("npy"), nullptr);
  EXPECT_EQ(format_by_extension("a."), nullptr);
  EXPECT_EQ(plain_extensions_text(), ".npy, .pt, .pth, .safetensors, .npz or .bin");

  const test::Scratch scratch;
  EXPECT_EQ(format_by_content(File(scratch.write("a.pt", test::npy_bytes({{1}}))))->name, "npy");
  EXPECT_EQ(format_by_content(File(scratch.write("a.npy", "text"))), nullptr);
}

TEST(FormatTable, ADamagedTensorDoesNotHideTheOthersOfItsFile) {
  const test::Scratch scratch;
  const std::string path =
      scratch.write("a.pb", test::dump_bytes({.inputs = {{{1}, Shape{9}}}, .outputs = {{{1, 2}}}}));
  const std::vector<NamedTensor> tensors = format_by_extension(path)->read(path);
  ASSERT_EQ(tensors.size(), 2U);
  EXPECT_EQ(tensors[0].name, "input:0");
  EXPECT_TRUE(tensors[0].damage);
  EXPECT_EQ(tensors[1].name, "output:0");
  EXPECT_THAT(test::values_of(tensors[1].tensor.view), testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace ascendtool::dump
