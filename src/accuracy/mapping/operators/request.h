#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "accuracy/dump/dump_directories.h"
#include "accuracy/dump/dump_folder.h"

namespace ascendtool::mapping {

enum class Direction : std::uint8_t { kInput, kOutput };

/// One input or output of an operator.
struct Port {
  Direction direction = Direction::kOutput;
  std::int64_t index = 0;

  bool operator==(const Port&) const = default;
  bool is_input() const { return direction == Direction::kInput; }
  const char* word() const { return is_input() ? "input" : "output"; }

  /// Returns a name such as "conv1:output:0".
  std::string name_in(std::string_view op) const { return fmt::format("{}:{}:{}", op, word(), index); }
};

/// Holds -op and the options that go with it.
struct SingleTensorRequest {
  std::string operator_name;
  Port port;
  std::size_t top_count = 20;
};

/// Outputs have an order, and pass their errors on. Weights have none, and each should equal its golden.
enum class TensorKind : std::uint8_t { kOutputs, kWeights };

/// Holds the options for plain tensor files, such as .npy, .pt and .bin.
struct PlainRequest {
  std::string pairs_path;
  std::optional<Shape> raw_shape;
  std::optional<TensorKind> kind;  ///< if it is empty, the names decide
};

/// The options that decide which tensor goes with which. An empty path or text was not given.
struct PairingRequest {
  std::string target_path;
  std::string golden_path;
  std::string network_path;
  std::string unfused_path;
  std::string quantisation_path;
  dump::ReadOptions reading;
  std::optional<ElementType> golden_type;  ///< replaces the type of `reading` for the golden
  dump::DirectoryFilter directory_filter;
  PlainRequest plain;

  std::string range;
  std::string select;
  std::optional<SingleTensorRequest> single;
  /// With -map, the files of every operator are found, and nothing is measured.
  bool map_only = false;

  dump::ReadOptions golden_reading() const {
    return {reading.version, reading.keep_slices, golden_type ? golden_type : reading.type};
  }
};

}  // namespace ascendtool::mapping
