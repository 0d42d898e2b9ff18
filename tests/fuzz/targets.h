#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/scratch.h"

namespace ascendtool::test {

/// A target is one of our parsers, in the form in which libFuzzer and the replay of its corpus call it.
struct FuzzTarget {
  std::string_view name;
  /// Reads `bytes` and uses the result as the product would. It may throw an Error, and nothing else.
  void (*read)(std::string_view bytes, const Scratch& scratch);
  /// Returns valid inputs, which come from the examples and from the tests' writers.
  std::vector<std::string> (*seeds)();
};

std::span<const FuzzTarget> fuzz_targets();

/// Separates the files of an input that has several, and a file's name from its content.
inline constexpr char kFuzzSeparator = '\x1C';

}  // namespace ascendtool::test
