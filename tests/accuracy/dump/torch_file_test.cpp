#include "accuracy/dump/formats/torch_file.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/text/text.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "tensor/range_reader.h"

namespace ascendtool::dump {
namespace {

using test::Scratch;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using namespace std::string_view_literals;

/// Unless torch_files/generate.py says otherwise, each holds the numbers 0 to 5 in 2 rows of 3.
std::string fixture(std::string_view name) {
  return test::source_path(fmt::format("tests/accuracy/dump/torch_files/{}.pt", name));
}

std::string bytes_of(std::string_view name) {
  const File file(fixture(name));
  return file.read(0, file.size());
}

std::vector<double> values_of(const StoredTensor& tensor) {
  const RangeReader reader(tensor.view);
  std::vector<double> values(static_cast<std::size_t>(reader.count()));
  reader.read(0, values);
  return values;
}

std::vector<double> values_of(std::string_view name) { return values_of(read_torch_tensor(fixture(name))); }

std::string failure_of(const std::string& path) {
  return test::error_of([&] { read_torch_tensor(path); });
}

/// Stored entries are not checksummed, so they can be edited in place.
std::string failure_after_edit(std::string_view from, std::string_view to) {
  const Scratch scratch;
  return failure_of(scratch.write("edited.pt", replace_all(bytes_of("float32"), from, to)));
}

TEST(TorchFile, ReadsEveryRealType) {
  for (const std::string_view name :
       {"float16", "float32", "float64", "bfloat16", "float8_e4m3fn", "float8_e5m2", "int8", "int16", "int32",
        "int64", "uint8", "uint16", "uint32", "uint64"}) {
    const StoredTensor tensor = read_torch_tensor(fixture(name));
    EXPECT_EQ(traits(tensor.view.type).name, name);
    EXPECT_EQ(tensor.view.shape, (Shape{2, 3})) << name;
    EXPECT_THAT(values_of(tensor), ElementsAre(0, 1, 2, 3, 4, 5)) << name;
  }
  EXPECT_THAT(values_of("bool"), ElementsAre(0, 1, 1, 1, 1, 1));
}

TEST(TorchFile, ReadsComplexTypes) {
  for (const std::string_view name : {"complex64", "complex128"}) {
    EXPECT_THAT(values_of(name), ElementsAre(0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0)) << name;
  }
}

TEST(TorchFile, FollowsStridesAndOffsets) {
  EXPECT_THAT(values_of("transposed"), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(values_of("sliced"), ElementsAre(300, 370, 440, 800, 870, 940));
  EXPECT_THAT(values_of("expanded"), ElementsAre(3, 4, 5, 3, 4, 5));
  EXPECT_THAT(values_of("scalar"), ElementsAre(4));
  EXPECT_EQ(read_torch_tensor(fixture("scalar")).view.shape, Shape{});
}

TEST(TorchFile, ReadsWrappedAndRepackedTensors) {
  for (const std::string_view name :
       {"parameter", "with_attributes", "protocol_5", "deflated", "big_endian", "zip64"}) {
    EXPECT_THAT(values_of(name), ElementsAre(0, 1, 2, 3, 4, 5)) << name;
  }
}

TEST(TorchFile, LeavesTheValuesInTheFile) {
  const StoredTensor tensor = read_torch_tensor(fixture("sliced"));
  ASSERT_NE(tensor.view.storage.file(), nullptr);
  EXPECT_EQ(tensor.view.storage.file()->path(), tensor.path);
  EXPECT_EQ(tensor.view.storage.size(), 4000U);
}

TEST(TorchFile, AnEmptyTensorHasAShapeAndNoValues) {
  const StoredTensor tensor = read_torch_tensor(fixture("empty"));
  EXPECT_EQ(tensor.view.shape, (Shape{0, 3}));
  EXPECT_THAT(tensor.skip_reason, HasSubstr("empty"));
}

TEST(TorchFile, SaysWhatAFileHoldsInsteadOfOneTensor) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"state_dict", "holds a dictionary"},
      {"list", "holds a list or tuple"},
      {"number", "holds something other than a tensor"},
      {"module", "needs torch.nn.modules.activation.ReLU"},
      {"sparse", "needs torch._utils._rebuild_sparse_tensor"},
      {"conjugated", "holds a lazily conjugated or negated view"},
      {"legacy", "is in the format of PyTorch before 1.6"},
      {"torchscript", "holds a TorchScript model"},
      {"short_storage", "its storage has 20 bytes of the 24"},
      {"vast_expansion", "expands 6 stored elements to the shape [1048576,1048576]"},
      {"vast_pickle", "holds more than one tensor: its pickle is over the limit of 1 MiB"},
  };
  for (const auto& [name, cause] : cases) {
    EXPECT_THAT(failure_of(fixture(name)), StartsWith(fmt::format("{}: {}", fixture(name), cause)));
  }
}

TEST(TorchFile, RefusesAViewThatLeavesItsStorage) {
  constexpr std::string_view kOffset = "QK\x00"sv;
  constexpr std::string_view kShape = "K\x02K\x03\x86";
  constexpr std::string_view kStrides = "K\x03K\x01\x86";
  EXPECT_THAT(failure_after_edit(kOffset, "QK\x01"), HasSubstr("leaves its storage of 6 elements"));
  EXPECT_THAT(failure_after_edit(kShape, "K\x03K\x03\x86"), HasSubstr("leaves its storage of 6 elements"));
  EXPECT_THAT(failure_after_edit(kStrides, "K\x04K\x01\x86"), HasSubstr("leaves its storage of 6 elements"));
  EXPECT_THAT(failure_after_edit(kStrides, "\x8a\x01\xffN\x86"), HasSubstr("negative or no integer"));
  EXPECT_THAT(failure_after_edit(kStrides, "(M\x01\x01t"), HasSubstr("shape and strides differ in length"));
}

TEST(TorchFile, NamesWhatIsMissingOrUnknown) {
  EXPECT_THAT(failure_after_edit("data/0", "data/9"), HasSubstr("without the entry data/0"));
  EXPECT_THAT(failure_after_edit("data.pkl", "data.txt"), HasSubstr("without the entry data.pkl"));
  EXPECT_THAT(failure_after_edit("FloatStorage", "QInt8Storage"), HasSubstr("needs torch.QInt8Storage"));
  EXPECT_THAT(failure_after_edit("little", "middle"), HasSubstr("neither little nor big"));
  EXPECT_THAT(failure_after_edit("PK\x03\x04", "text"), HasSubstr("is not a file of torch.save"));
}

TEST(TorchFile, RefusesAFileCutAnywhere) {
  const Scratch scratch;
  const std::string whole = bytes_of("float32");
  // The last bytes count the length of a comment that is not there, and may be lost without harm.
  for (std::size_t size = 0; size < whole.size() - 22; ++size) {
    EXPECT_THROW(read_torch_tensor(scratch.write("cut.pt", whole.substr(0, size))), FileError) << size;
  }
}

TEST(TorchFile, ADamagedByteGivesAFileErrorOrAViewInsideTheFile) {
  const Scratch scratch;
  for (const std::string_view name : {"float32", "deflated"}) {
    const std::string whole = bytes_of(name);
    for (std::size_t position = 0; position < whole.size(); ++position) {
      std::string damaged = whole;
      damaged[position] = static_cast<char>(~damaged[position]);
      try {
        const StoredTensor tensor = read_torch_tensor(scratch.write("damaged.pt", damaged));
        EXPECT_EQ(values_of(tensor).size(), 6U) << name << " at " << position;
      } catch (const FileError& error) {
        EXPECT_EQ(error.path(), scratch.path("damaged.pt"));
      }
    }
  }
}

}  // namespace
}  // namespace ascendtool::dump
