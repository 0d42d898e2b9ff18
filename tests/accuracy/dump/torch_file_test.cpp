#include "accuracy/dump/formats/torch_file.h"

#include <gmock/gmock.h>

#include "accuracy/dump/plain_files.h"
#include "base/error.h"
#include "base/text/text.h"
#include "support/container_files.h"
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

std::vector<double> values_of(std::string_view name) { return values_of(read_plain_tensor(fixture(name))); }

std::string failure_of(const std::string& path) {
  return test::error_of([&] { read_plain_tensor(path); });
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
    const StoredTensor tensor = read_plain_tensor(fixture(name));
    EXPECT_EQ(traits(tensor.view.type).name, name);
    EXPECT_EQ(tensor.view.shape, (Shape{2, 3})) << name;
    EXPECT_THAT(values_of(tensor), ElementsAre(0, 1, 2, 3, 4, 5)) << name;
  }
  EXPECT_THAT(values_of("bool"), ElementsAre(0, 1, 1, 1, 1, 1));
}

TEST(TorchFile, ReadsScalesAndPassesOverFloat4) {
  EXPECT_THAT(values_of("float8_e8m0fnu"), ElementsAre(0.25, 0.5, 1, 2, 4, 8));
  EXPECT_EQ(read_plain_tensor(fixture("float4")).skip_reason,
            "values of type float4_e2m1fn_x2 cannot be read");
}

// torch_npu passes its format as an enum, which each version of Python pickles in its own way.
TEST(TorchFile, IgnoresHowTheFormatOfAnNpuTensorIsPickled) {
  const Scratch scratch;
  const std::string start =
      "\x80\x02"
      "ctorch_npu.utils.storage\n_rebuild_npu_tensor\n((U\7storagectorch\nFloatStorage\nU\1"
      "0U\3cpuK\2tQK\1K\1\x85K\1\x85\x89N";
  for (const std::string format : {"c__builtin__\ngetattr\nctorch_npu.npu._format\nFormat\nU\2ND\x86R",
                                   "ctorch_npu.npu._format\nFormat\nK\2\x85R", "K\2"}) {
    const std::string archive =
        test::zip_bytes({{"a/data.pkl", start + format + "tR."}, {"a/data/0", test::raw_bytes({{3, 7}})}});
    EXPECT_THAT(values_of(read_plain_tensor(scratch.write("npu.pt", archive))), ElementsAre(7)) << format;
  }
}

std::vector<std::string> names_in(const std::vector<NamedTensor>& tensors) {
  std::vector<std::string> names;
  std::ranges::transform(tensors, std::back_inserter(names), &NamedTensor::name);
  return names;
}

TEST(TorchFile, NamesTensorsByTheirPlaceInAContainer) {
  EXPECT_THAT(names_in(read_torch_file(fixture("state_dict"))), ElementsAre("weight", "bias"));
  EXPECT_THAT(names_in(read_torch_file(fixture("list"))), ElementsAre("0", "1"));
  EXPECT_THAT(names_in(read_torch_file(fixture("whole_model"))), ElementsAre("0.weight", "0.bias"));
  for (const std::string_view name : {"training", "training_protocol_4", "training_legacy"}) {
    SCOPED_TRACE(name);
    const std::vector<NamedTensor> tensors = read_torch_file(fixture(name));
    ASSERT_THAT(names_in(tensors), ElementsAre("state.7.exp_avg", "pair.1", "args.mean", "sparse"));
    EXPECT_THAT(values_of(tensors[0].open()), ElementsAre(0, 3, 1, 4, 2, 5));
    EXPECT_THAT(values_of(tensors[1].open()), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(values_of(tensors[2].open()), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(tensors[3].open().skip_reason, HasSubstr("_rebuild_sparse_tensor"));
  }
}

TEST(TorchFile, RefusesAPickleThatUnfoldsWithoutEnd) {
  const Scratch scratch;
  const auto failure = [&](const std::string& body) {
    return failure_of(scratch.write("a.pt", test::zip_bytes({{"a/data.pkl", "\x80\x02" + body + "."}})));
  };
  std::string doubling = "N";
  for (int i = 0; i < 60; ++i) doubling += "q\1h\1\x86";
  EXPECT_THAT(failure(doubling), HasSubstr("refer to each other too often"));
  EXPECT_THAT(failure("N" + std::string(100'000, '\x85')), HasSubstr("nested beyond the limit of 200"));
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
  EXPECT_EQ(read_plain_tensor(fixture("scalar")).view.shape, Shape{});
}

TEST(TorchFile, ReadsWrappedAndRepackedTensors) {
  for (const std::string_view name :
       {"parameter", "with_attributes", "protocol_5", "deflated", "big_endian", "zip64", "legacy"}) {
    EXPECT_THAT(values_of(name), ElementsAre(0, 1, 2, 3, 4, 5)) << name;
  }
}

TEST(TorchFile, LeavesTheValuesInTheFile) {
  const StoredTensor tensor = read_plain_tensor(fixture("sliced"));
  ASSERT_NE(tensor.view.storage.file(), nullptr);
  EXPECT_EQ(tensor.view.storage.file()->path(), tensor.path);
  EXPECT_EQ(tensor.view.storage.size(), 4000U);
}

TEST(TorchFile, AnEmptyTensorHasAShapeAndNoValues) {
  const StoredTensor tensor = read_plain_tensor(fixture("empty"));
  EXPECT_EQ(tensor.view.shape, (Shape{0, 3}));
  EXPECT_THAT(tensor.skip_reason, HasSubstr("empty"));
}

TEST(TorchFile, SaysWhatAFileHoldsInsteadOfOneTensor) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"state_dict", "holds 2 tensors, where one is needed"},
      {"list", "holds 2 tensors, where one is needed"},
      {"number", "holds something other than a tensor"},
      {"module", "needs torch.nn.modules.activation.ReLU"},
      {"sparse", "needs torch._utils._rebuild_sparse_tensor"},
      {"conjugated", "holds a lazily conjugated or negated view"},
      {"torchscript", "holds a TorchScript model"},
      {"short_storage", "its storage has 20 bytes of the 24"},
      {"vast_expansion", "expands 6 stored elements to the shape [1048576,1048576]"},
      {"vast_pickle", "its pickle is over the limit of 16 MiB"},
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
    EXPECT_THROW(read_plain_tensor(scratch.write("cut.pt", whole.substr(0, size))), FileError) << size;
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
        const StoredTensor tensor = read_plain_tensor(scratch.write("damaged.pt", damaged));
        EXPECT_EQ(values_of(tensor).size(), 6U) << name << " at " << position;
      } catch (const FileError& error) {
        EXPECT_EQ(error.path(), scratch.path("damaged.pt"));
      }
    }
  }
}

}  // namespace
}  // namespace ascendtool::dump
