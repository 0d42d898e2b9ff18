#include "accuracy/dump/formats/pickle.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace ascendtool::dump {
namespace {

using Kind = PickleValue::Kind;
using testing::HasSubstr;
using namespace std::string_literals;

/// The opcodes between PROTO and STOP.
Pickle pickle_of(const std::string& body) { return {"\x80\x02" + body + '.', "x.pt"}; }

std::string unpickling_failure(const std::string& body) {
  return test::error_of([&] { pickle_of(body); });
}

TEST(Pickle, ReadsIntegersOfEveryWidth) {
  EXPECT_EQ(pickle_of("K\xff").root().integer, 255);
  EXPECT_EQ(pickle_of("M\xff\xff").root().integer, 65535);
  EXPECT_EQ(pickle_of("J\xfe\xff\xff\xff").root().integer, -2);
  EXPECT_EQ(pickle_of("\x8a\x00"s).root().integer, 0);
  EXPECT_EQ(pickle_of("\x8a\x05\x00\x00\x00\x00\x01"s).root().integer, std::int64_t{1} << 32);
  EXPECT_EQ(pickle_of("\x8a\x09" + std::string(9, '\x01')).root().kind, Kind::kOpaque);
}

TEST(Pickle, DescribesACallWithoutMakingIt) {
  const Pickle pickle = pickle_of("cmath\nsqrt\nK\x04\x85R");
  ASSERT_EQ(pickle.root().kind, Kind::kCall);
  EXPECT_TRUE(pickle.root().items[0]->is_global("math", "sqrt"));
  EXPECT_EQ(pickle.root().items[1]->items.at(0)->integer, 4);
}

TEST(Pickle, SharesRememberedObjectsEvenInACycle) {
  const Pickle pickle = pickle_of("]r\x01\x01\x01\x7fj\x01\x01\x01\x7f"s + "a");
  EXPECT_THAT(pickle.root().items, testing::ElementsAre(&pickle.root()));
}

TEST(Pickle, NestsDeeplyWithoutRecursion) {
  EXPECT_EQ(pickle_of("N" + std::string(200'000, '\x85')).values().size(), 200'001U);
}

TEST(Pickle, RefusesOtherProtocols) {
  for (const char* bytes : {"(lp0\n.", "\x80\x06N."}) {
    EXPECT_EQ(test::error_of([&] { Pickle(bytes, "x.pt"); }), "x.pt: holds no pickle of protocol 2 to 5");
  }
}

TEST(Pickle, SaysWhatIsDamaged) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"X\xff\xff\xff\x7f", "it ends early"},
      {"cmath", "it ends early"},
      {"", "its stack runs empty"},
      {"N(\x85", "its stack runs empty"},
      {"t", "a mark is missing"},
      {"h\x01", "an object that it has not made"},
      {"NNa", "something that cannot hold them"},
      {"}(Nu", "a key has no value"},
      {"NNR", "the arguments of a call are no tuple"},
      {"NN\x93", "a global has no name"},
      {"\xff", "the opcode 0xff is unknown"},
  };
  for (const auto& [body, cause] : cases) EXPECT_THAT(unpickling_failure(body), HasSubstr(cause));
}

}  // namespace
}  // namespace ascendtool::dump
