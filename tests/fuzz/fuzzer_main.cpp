// libFuzzer drives this program. It ignores options with two dashes, which are ours:
//
//   --list           prints the names of the targets
//   --target=NAME    chooses one
//   --seed=FOLDER    first writes its seeds there

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "ascendtool/error.h"
#include "fuzz/targets.h"

namespace ascendtool::test {
namespace {

const FuzzTarget* chosen = nullptr;

std::string_view option(std::span<char*> words, std::string_view prefix) {
  for (const std::string_view word : words) {
    if (word.starts_with(prefix)) return word.substr(prefix.size());
  }
  return {};
}

const Scratch& scratch() {
  static const Scratch kScratch;
  return kScratch;
}

void choose_target(std::span<char*> words) {
  const auto found = std::ranges::find(fuzz_targets(), option(words, "--target="), &FuzzTarget::name);
  if (found == fuzz_targets().end()) {
    for (const FuzzTarget& target : fuzz_targets()) fmt::print("{}\n", target.name);
    const bool was_asked = std::ranges::count(words, std::string_view("--list")) > 0;
    std::exit(was_asked ? 0 : 2);  // NOLINT(concurrency-mt-unsafe)
  }
  chosen = &*found;
  const std::string_view folder = option(words, "--seed=");
  if (folder.empty()) return;
  int number = 0;
  for (const std::string& seed : chosen->seeds())
    scratch().write(fmt::format("{}/seed-{}", folder, ++number), seed);
}

}  // namespace
}  // namespace ascendtool::test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives these names.

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  ascendtool::test::choose_target({*words, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ascendtool;
  try {
    test::chosen->read({reinterpret_cast<const char*>(data), size}, test::scratch());
  } catch (const Error&) {
    return 0;  // Refusing the input is a correct answer.
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming)
