#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/gate/rules.h"
#include "accuracy/dump/dump_directories.h"
#include "accuracy/dump/dump_folder.h"
#include "accuracy/plugin/plugins.h"

namespace ascendtool::compare {

enum class Direction : std::uint8_t { kInput, kOutput };

/// One tensor of an operator.
struct Port {
  Direction direction = Direction::kOutput;
  std::int64_t index = 0;

  bool operator==(const Port&) const = default;
  bool is_input() const { return direction == Direction::kInput; }
  const char* word() const { return is_input() ? "input" : "output"; }
};

/// -op and the options that go with it.
struct SingleTensorRequest {
  std::string operator_name;
  Port port;
  std::size_t top_count = 20;
};

/// For folders of .npy, .pt and .bin files.
struct PlainRequest {
  std::string pairs_path;
  std::optional<ElementType> raw_type;
  std::optional<Shape> raw_shape;
};

/// All that a user can ask of a comparison. An empty path or text is an option that was not given.
struct Request {
  std::string target_path;
  std::string golden_path;
  std::string network_path;
  std::string unfused_path;
  std::string quantisation_path;
  dump::ReadOptions reading;
  dump::DirectoryFilter directory_filter;
  PlainRequest plain;

  std::string range;
  std::string select;
  std::optional<SingleTensorRequest> single;
  /// Only find each tensor's files, for every operator; measure nothing.
  bool map_only = false;

  std::vector<std::string> algorithms;
  std::string algorithm_options;
  std::string plugin_folder;
  double plugin_timeout_seconds = plugin::kDefaultTimeoutSeconds;
  std::int64_t most_bytes = 0;
  bool detect_overflow = false;
  std::optional<double> tolerance;
  /// Also find out where in the worst tensors the error is.
  bool details = false;

  GateRequest gates;
};

}  // namespace ascendtool::compare
