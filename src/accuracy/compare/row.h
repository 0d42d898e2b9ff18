#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/compare/request.h"
#include "accuracy/metrics/measurement.h"
#include "base/error.h"

namespace ascendtool::compare {

/// Why a row has no metrics.
enum class Cause : std::uint8_t {
  kNone,
  kNeverDumped,  ///< the operator does no work on the device
  kNoDump,
  kNoOrigin,
  kNoGolden,
  kShapesDiffer,
  kLayoutUnknown,
  kNoValues,
  kUnreadable,
};

/// An operator as the search for the first divergence sees it.
struct OperatorInfo {
  std::string name;
  std::string type;
  std::string origins;
  bool inserted = false;
  bool selected = true;                ///< by -r or -s
  std::vector<std::size_t> producers;  ///< positions among the operators

  bool is_model_input() const;
  bool is_constant() const { return type == "Const" || type == "Constant"; }
};

/// An output of one of the operators.
struct Source {
  std::size_t op = 0;
  std::int64_t output = 0;

  auto operator<=>(const Source&) const = default;
};

/// A line of the result: one tensor against its golden. A bare row, which has no port, stands for an operator
/// none of whose tensors could be had.
struct Row {
  std::size_t index = 0;  ///< of its group
  std::int64_t sequence = 0;
  std::string op_type;  ///< empty if unknown
  std::string operator_name;
  std::string target_label;  ///< NPUDump; empty for a side that lacks the operator
  std::string golden_label;  ///< GroundTruth; likewise
  std::optional<Port> port;

  std::size_t owner = 0;         ///< a position among the operators
  std::optional<Source> source;  ///< what feeds an input, if the network says
  /// The operator that answers for this tensor. None for weights that the compiler folded, whose name in the
  /// network is not theirs.
  std::optional<std::size_t> counts_for;

  std::string target_path;
  std::string golden_path;
  ElementType target_type = ElementType::kFloat32;
  ElementType golden_type = ElementType::kFloat32;
  std::uint64_t target_address = 0;
  std::uint64_t golden_address = 0;
  Shape shape;

  std::optional<metrics::Measurement> measurement;
  std::vector<std::string> plugin_cells;
  std::optional<bool> overflow;  ///< for float16, if asked for

  Cause cause = Cause::kNone;
  std::string note;
  std::vector<std::string> warnings;
  std::vector<FileError> unreadable;

  /// "conv1:output:0"; for a bare row, the operator's name.
  std::string tensor_name() const;
  void add_note(std::string_view text);
  void fail(Cause why, std::string_view text);
  void fail(const FileError& error);
};

}  // namespace ascendtool::compare
