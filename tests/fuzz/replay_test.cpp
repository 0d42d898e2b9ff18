// These tests run each fuzz target without libFuzzer: on its seeds, on damaged copies of them, and on
// tests/fuzz/corpus. Memory errors show only under the sanitizers.

#include <gmock/gmock.h>

#include <random>

#include "base/io/folder.h"
#include "fuzz/targets.h"
#include "support/errors.h"
#include "support/paths.h"

namespace ascendtool::test {

void PrintTo(const FuzzTarget& target, std::ostream* out) { *out << target.name; }

namespace {

constexpr int kDamagedCopies = 100;

class Fuzz : public testing::TestWithParam<FuzzTarget> {
 protected:
  /// Lets any exception but an Error through.
  std::string outcome_of(std::string_view bytes) const {
    return error_of([&] { GetParam().read(bytes, scratch); });
  }

  Scratch scratch;
};

std::string damaged(std::string bytes, std::mt19937& random) {
  const std::size_t at = random() % bytes.size();
  switch (random() % 3) {
    case 0: bytes.resize(at); break;
    case 1: bytes[at] = static_cast<char>(random()); break;
    default: bytes.erase(at, random() % 16);
  }
  return bytes;
}

// If a change of format made the seeds unreadable, the fuzzer would never get past the first check.
TEST_P(Fuzz, MostSeedsAreRead) {
  std::vector<std::string> outcomes;
  for (const std::string& seed : GetParam().seeds()) outcomes.push_back(outcome_of(seed));
  EXPECT_GT(2 * std::ranges::count(outcomes, "no error"), std::ssize(outcomes))
      << testing::PrintToString(outcomes);
}

TEST_P(Fuzz, DamagedSeedsAreReadOrRefused) {
  const std::vector<std::string> seeds = GetParam().seeds();
  for (int number = 0; number < kDamagedCopies; ++number) {
    std::mt19937 random(number);
    const std::string& seed = seeds[random() % seeds.size()];
    EXPECT_NO_THROW(outcome_of(damaged(seed, random))) << "seed " << number;
  }
}

TEST_P(Fuzz, TheCorpusIsReadOrRefused) {
  const std::string folder = join_path(source_path("tests/fuzz/corpus"), GetParam().name);
  const std::vector<std::string> names = list_folder(folder).files;
  ASSERT_THAT(names, testing::Not(testing::IsEmpty()));
  for (const std::string& name : names)
    EXPECT_NO_THROW(outcome_of(scratch.read(join_path(folder, name)))) << name;
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzz, testing::ValuesIn(fuzz_targets().begin(), fuzz_targets().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace ascendtool::test
