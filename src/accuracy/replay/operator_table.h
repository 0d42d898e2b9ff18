#pragma once

#include <optional>
#include <string_view>

#include "accuracy/replay/formulas/formulas.h"
#include "accuracy/replay/replay.h"

namespace ascendtool::replay {

/// A row of the table of operators.
struct Operator {
  /// The names have spaces between, and are in lower case without underscores. One that starts with a family,
  /// as "tensor.where" does, is for that family only. One that starts with "*" is for any module whose class
  /// ends in the rest.
  std::string_view names;
  std::string_view signature;  ///< as Inputs takes it
  Formula forward;
  Formula backward;           ///< it may be empty
  bool has_settings = false;  ///< a module of this kind computes with settings that no dump has
};

struct KnownOperator {
  const Operator* row = nullptr;
  Trust trust = Trust::kCertain;
  bool is_guess = false;  ///< as `Replay::has_guessed_formula`
};

/// Only the call's family and name are used.
std::optional<KnownOperator> find_operator(const Call& call);

}  // namespace ascendtool::replay
