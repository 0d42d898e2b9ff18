#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "base/report/screen.h"

// A gate passes only if all that was expected was there, was compared, and was good. Each gate has its own
// idea of "good". The other two parts are written here, once for all gates.

namespace ascendtool {

enum class GapKind : std::uint8_t {
  kMissing,     ///< One side lacks a part that was expected, such as a rank, a step or a layer.
  kUnpaired,    ///< One side lacks a whole dump, which the user could have left out with an option.
  kUnreadable,  ///< A part is there, but it is damaged.
  kUncompared,  ///< A tensor is there on both sides, but its values could not be compared.
  kUnjudged,    ///< A part is there and whole, but it has no value that the gate could judge.
};

/// Something that a gate should have seen, and did not see.
struct Gap {
  GapKind kind = GapKind::kMissing;
  std::string cause;  ///< a clause without a full stop: "the target lacks rank 1"
};

/// Gathers the gaps of one gate.
class Completeness {
 public:
  /// `allows_partial` is --allow-partial, by which the user says that parts are missing on purpose.
  explicit Completeness(bool allows_partial = false) : allows_partial_(allows_partial) {}

  /// Ignores a missing part if the user allows those. No other gap is ever allowed.
  void add(GapKind kind, std::string cause);

  bool is_complete() const { return gaps_.empty(); }
  const std::vector<Gap>& gaps() const { return gaps_; }

  /// Lists the first gaps of each kind. It writes nothing for a complete run.
  void show(Screen& screen) const;

  /// Adds the lists `missing`, `unreadable`, `not_compared` and `nothing_to_judge` to a gate's object, unless
  /// they are empty.
  void add_to(nlohmann::ordered_json& gate) const;

 private:
  bool allows_partial_;
  std::vector<Gap> gaps_;
};

}  // namespace ascendtool
