#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/mapping/operators/request.h"
#include "accuracy/metrics/measurement.h"
#include "base/error.h"

namespace ascendtool::mapping {

/// Says why a row has no metrics.
enum class Cause : std::uint8_t {
  kNone,
  kNeverDumped,  ///< the operator does no work on the device
  kNoDump,
  kNoOrigin,
  kNoGolden,
  kShapesDiffer,
  kLayoutUnknown,
  kEmpty,
  kNoValues,
  kUnreadable,
};

/// An output of one of the operators.
struct Source {
  std::size_t op = 0;  ///< a position among the operators
  std::int64_t output = 0;

  auto operator<=>(const Source&) const = default;
};

/// Holds what the results need to know about an operator.
struct OperatorInfo {
  std::string name;
  std::string type;
  std::string origins;
  bool inserted = false;
  bool selected = true;  ///< false if -r or -s left it out
  std::vector<Source> producers;
  // Only a network can tell the next three.
  bool lacks_dump = false;          ///< it must have run, and the target has no dump of it
  bool has_golden_outputs = false;  ///< its dump must hold every output that another operator uses
  bool is_final = false;            ///< it computes an output of the model

  bool is_model_input() const;
  bool is_constant() const { return type == "Const" || type == "Constant"; }
};

/// A row is one tensor against its golden. The pairing fills in what it is, and the measurer adds the
/// metrics. A bare row has no port, and stands for an operator of which no tensor could be read.
struct Row {
  std::size_t item = 0;   ///< the item of the pairing that made it
  std::size_t index = 0;  ///< the number of its group of operators
  std::int64_t sequence = 0;
  std::string op_type;  ///< empty if unknown
  std::string operator_name;
  std::string target_label;  ///< the column NPUDump; empty if the target lacks the operator
  std::string golden_label;  ///< the column GroundTruth; empty if the golden lacks the operator
  std::optional<Port> port;

  std::size_t owner = 0;         ///< a position among the operators
  std::optional<Source> source;  ///< what feeds an input, if the network says
  /// The operator whose error this tensor shows. It is empty for weights that the compiler folded, because
  /// the network gives them the name of another tensor.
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
  std::optional<bool> overflow;  ///< set for float16, if the user asked for it
  /// The target has NaN, or an infinity that the golden has not. It is looked for together with `overflow`.
  bool is_non_finite = false;
  bool is_untyped = false;    ///< a side has bytes without a type
  bool lacks_output = false;  ///< the golden has values for an output, and the target's dump has none

  Cause cause = Cause::kNone;
  std::string note;
  std::vector<std::string> warnings;
  std::vector<FileError> unreadable;

  /// Returns the operator's name for a bare row.
  std::string tensor_name() const;
  bool is_output() const { return port && !port->is_input(); }
  bool is_empty_output() const { return cause == Cause::kEmpty && is_output(); }
  void add_note(std::string_view text);
  void fail(Cause why, std::string_view text);
  void fail(const FileError& error);
};

}  // namespace ascendtool::mapping
