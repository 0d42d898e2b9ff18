// The contents of device dumps, their shards, and npy files.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/operator_dump.h"
#include "base/error.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensor_files.h"
#include "tensor/encoding.h"

namespace ascendtool::dump {
namespace {

using namespace std::string_literals;
using test::values_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class DumpReading : public testing::Test {
 protected:
  OperatorDump read(const std::string& bytes, DumpVersion version = DumpVersion::kTwo) {
    return tensors_of(read_dump_file(write(bytes), version));
  }
  StoredTensor output(const test::Tensor& tensor) {
    return read(test::dump_bytes({.outputs = {tensor}})).outputs.at(0);
  }

  OperatorDump join(const std::vector<test::Tensor>& shards, const std::string& cut) {
    DumpEntry entry{.may_be_sharded = true};
    for (const test::Tensor& shard : shards) {
      entry.paths.push_back(
          write(test::dump_bytes({.inputs = {shard}, .outputs = {shard}, .attributes = {{"", cut}}})));
    }
    return read_operator_dump(entry, {});
  }

  StoredTensor npy(const std::string& dict, const std::string& data, char version = 1) {
    const std::string length = static_cast<char>(dict.size()) + std::string(version == 1 ? 1 : 3, '\0');
    return read_npy(write("\x93NUMPY"s + version + '\0' + length + dict + data));
  }

  std::string write(const std::string& bytes) { return scratch.write(std::to_string(++files), bytes); }

  test::Scratch scratch;
  int files = 0;
};

std::string with_length(const std::string& header) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
}

TEST_F(DumpReading, BothVersionsGiveTensorsBuffersAndWorkspaces) {
  for (const int version : {1, 2}) {
    const test::Tensor filter{{3, 4}, Shape{2, 1}, ElementType::kInt16, Format::kFractalZ, {7}, 5, 4096};
    const std::string bytes =
        test::dump_bytes({{{{1, 2}}}, {filter}, {"abc"}, {"defg"}, {{"k", "v"}}, "op", version});
    const DumpFile file = read_dump_file(write(bytes), DumpVersion::kOneOrTwo);
    EXPECT_EQ(file.operator_name, "op");
    EXPECT_EQ(file.first_attribute, "v");
    EXPECT_EQ(file.buffers.at(0).size(), 3U);
    EXPECT_EQ(file.workspaces.at(0).size(), 4U);
    const OperatorDump dump = tensors_of(file);
    EXPECT_THAT(values_of(dump.inputs.at(0).view), ElementsAre(1, 2));
    EXPECT_THAT(values_of(dump.outputs.at(0).view), ElementsAre(3, 4));
    EXPECT_THAT(dump.outputs[0], testing::FieldsAre(file.path, testing::_, Format::kFractalZ, ElementsAre(7),
                                                    5, 4096, "", false, false));
  }
}

TEST_F(DumpReading, TakesUnpackedShapesAndSkipsUnknownFields) {
  const std::string unknown =
      "\x78\x01"
      "\x79"
      "12345678"
      "\x7A\x01x"
      "\x7D"
      "1234";  // field 15 in each wire type
  const std::string record =
      "\x08\x03"
      "\x1A\x04\x08\x01\x08\x02"
      "\x30\x03" +
      unknown;
  const std::string header = unknown + '\x1A' + static_cast<char>(record.size()) + record;
  const StoredTensor tensor = read(with_length(header) + "\x01\xFF\x07").outputs.at(0);
  EXPECT_EQ(tensor.format, Format::kNCHW);
  EXPECT_THAT(tensor.view.shape, ElementsAre(1, 2));
  EXPECT_THAT(values_of(tensor.view), ElementsAre(1, -1));
}

TEST_F(DumpReading, NoShapeMeansOneDimensionAndNoExtentsAScalar) {
  const std::string int16_of_four_bytes = "\x1A\x04\x08\x05\x30\x04";
  EXPECT_THAT(read(with_length(int16_of_four_bytes) + "abcd").outputs.at(0).view.shape, ElementsAre(2));
  EXPECT_THAT(values_of(output({{7, 8}, Shape{}}).view), ElementsAre(7));
}

TEST_F(DumpReading, UndefinedIsBytesAndResourceIsInt64) {
  const TensorView undefined = output({.shape = Shape{9, 9}, .type_code = 0, .bytes = "\x01\xFF"}).view;
  EXPECT_THAT(undefined.shape, ElementsAre(2));
  EXPECT_THAT(values_of(undefined), ElementsAre(1, -1));
  EXPECT_THAT(values_of(output({.values = {-5}, .type = ElementType::kInt64, .type_code = 23}).view),
              ElementsAre(-5));
}

TEST_F(DumpReading, EmptyAndOpaqueTensorsAreNoDamage) {
  EXPECT_THAT(output({{}, Shape{3}}).skip_reason, HasSubstr("empty"));
  EXPECT_THAT(output({{1}, Shape{3, 0}}).skip_reason, HasSubstr("empty"));
  EXPECT_THAT(output({.values = {1}, .shape = Shape{99}, .type_code = 39}).skip_reason,
              HasSubstr("FLOAT4_E2M1"));
  EXPECT_THAT(output({.values = {1}, .type_code = 200}).skip_reason, HasSubstr("200"));
}

TEST_F(DumpReading, SaysWhatIsWrongWithAFile) {
  const std::string whole = test::dump_bytes({.outputs = {{{1, 2}}}});
  const std::vector<std::pair<std::string, std::string>> cases{
      {whole.substr(0, 8), "too short"},
      {whole.substr(0, 10), "claims a header"},
      {whole.substr(0, whole.size() - 1), "cut short"},
      {with_length("\xFF\xFF\xFF"), "not protobuf"},
      {with_length("ZZZZ"), "nano"},
      {std::string(64, '\0'), "still being written"},
      {with_length(std::string((16 << 20) + 1, 'x')), "limit of 16 MiB"},
      {test::dump_bytes({.buffers = std::vector<std::string>(65'537)}),
       "more tensors than the limit of 65536"},
      {test::dump_bytes({.outputs = {{{1, 2}, Shape{3}}}}), "too few"},
      {test::dump_bytes({.outputs = {{{1, 2}, Shape{1LL << 62, 4}}}}), "too few"},
      {test::dump_bytes({.outputs = {{{1, 2}, Shape(65, 1)}}}), "limit"}};
  for (const auto& c : cases) EXPECT_THAT(test::error_of([&] { read(c.first); }), HasSubstr(c.second));
}

TEST_F(DumpReading, AnyDamagedByteIsReadOrRefused) {
  const std::string dump = test::dump_bytes({.inputs = {{{1, 2}}}, .outputs = {{{3}}}, .buffers = {"b"}});
  std::size_t refused = 0;
  for (std::size_t at = 0; at < dump.size(); ++at) {
    for (const char byte : {'\0', '\x7F', '\xFF'}) {
      try {
        for (const StoredTensor& tensor :
             read(std::string(dump).replace(at, 1, 1, byte), DumpVersion::kOneOrTwo).outputs) {
          EXPECT_TRUE(!tensor.skip_reason.empty() || !values_of(tensor.view).empty()) << at;
        }
      } catch (const FileError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0U);
}

TEST_F(DumpReading, ShardsJoinAlongTheFirstCutAxis) {
  const std::vector<test::Tensor> shards{{{1, 2, 4, 5}, Shape{2, 2}}, {{3, 6}, Shape{2, 1}}};
  const auto cut = [](int count, const char* axes) {
    return fmt::format(R"({{"threadMode": 0, "slice_instance_num": {}, "outputCutList": [{}]}})", count,
                       axes);
  };
  const OperatorDump dump = join(shards, cut(2, "[1, 2]"));
  EXPECT_THAT(values_of(dump.outputs.at(0).view), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(dump.inputs.at(0).skip_reason, Not(IsEmpty()));
  EXPECT_THAT(values_of(join(shards, cut(2, "[1, 1]")).outputs.at(0).view), ElementsAre(1, 2, 4, 5));
  for (const std::string& unusable : {cut(3, "[1, 2]"), cut(2, "[2, 1]"), cut(2, "[1, 1, 2]"), ""s}) {
    EXPECT_THAT(join(shards, unusable).outputs.at(0).skip_reason, Not(IsEmpty())) << unusable;
  }
}

TEST_F(DumpReading, AnAutomaticShardHasTheExtentOfItsSlice) {
  const OperatorDump dump =
      join({{{1, 2}}, {{3, 99}}}, R"({"threadMode": 1, "slice_instance_num": 2, "outputCutList": [[2]],
      "output_tensor_slice": [[[{"lower": 0, "higher": 2}]], [[{"lower": 2, "higher": 3}]]]})");
  EXPECT_THAT(values_of(dump.outputs.at(0).view), ElementsAre(1, 2, 3));
}

TEST_F(DumpReading, AnOldHostArrayIsTheFirstOutputOfADump) {
  for (const int version : {1, 2}) {
    const std::string path = write(test::dump_bytes({.outputs = {{{1, 2}}, {{3}}}, .version = version}));
    const StoredTensor array = read_array({.path = path, .format = format_by_extension(".pb")});
    EXPECT_THAT(values_of(array.view), ElementsAre(1, 2));
    EXPECT_FALSE(array.format);
  }
}

TEST_F(DumpReading, NpyComesInEveryVersionByteOrderAndAxisOrder) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_THAT(values_of(npy("{'descr': '>i2', 'fortran_order': False, 'shape': ()}", "\1\2", version).view),
                ElementsAre(258));
  }
  EXPECT_THAT(values_of(npy(R"({"shape":(2L,3L),"fortran_order":True,"descr":"|u1"})", "\1\4\2\5\3\6").view),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (0, 3)}", "").skip_reason,
              HasSubstr("empty"));
}

TEST_F(DumpReading, SaysWhatIsWrongWithAnNpy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}", "cut short"},
      {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "'|O'"},
      {"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}", "records"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "shape"},
      {"{'descr': '<f4', 'shape': (1,)}", "fortran_order"}};
  for (const auto& c : cases) EXPECT_THAT(test::error_of([&] { npy(c.first, "1234"); }), HasSubstr(c.second));
  EXPECT_THAT(test::error_of([&] { read_npy(write("PK and some more bytes")); }), HasSubstr("zip"));
}

TEST_F(DumpReading, NpyIsWrittenInTheNearestTypeOfNumpy) {
  using enum ElementType;
  for (const auto& [type, written] : {std::pair(kFloat16, kFloat16),
                                      {kBFloat16, kFloat32},
                                      {kHiFloat8, kFloat32},
                                      {kInt4, kInt8},
                                      {kUInt1, kUInt8},
                                      {kBool, kBool}}) {
    OutputFile file(scratch.path());
    write_npy(test::view_of(type, {3}, {1, 0, 1}), file);
    const TensorView view = read_npy(file.publish(traits(type).name)).view;
    EXPECT_EQ(view.type, written);
    EXPECT_THAT(values_of(view), ElementsAre(1, 0, 1));
  }
}

}  // namespace
}  // namespace ascendtool::dump
