#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/replay/core/call.h"
#include "accuracy/replay/core/views.h"
#include "base/parallel/workers.h"

namespace ascendtool::replay {

/// Lets a formula pick among possibilities that a dump leaves open. The formula is run again and again, and
/// `advance` steps through every combination of its picks.
class Choices {
 public:
  /// Returns a number below `count`.
  std::size_t pick(std::size_t count);
  /// Makes the next run repeat the same picks.
  void rewind() { position_ = 0; }
  /// Returns false if all combinations have been tried.
  bool advance();

 private:
  struct Pick {
    std::size_t taken = 0;
    std::size_t count = 0;
  };

  std::vector<Pick> picks_;
  std::size_t position_ = 0;
};

/// A setting that can be any positive number within bounds, such as an epsilon.
struct Dial {
  std::string_view name;
  double value = 0;
  double least = 0;
  double most = 0;
};

/// What a formula had to guess about a call.
struct Guesses {
  /// Settings belong to the model, as a norm's epsilon does. They are fitted on the golden if there is one.
  Choices settings;
  std::vector<Values> fitted;  ///< settings that are numbers, such as the statistics of a batch norm
  /// Methods belong to the kernel, as the places where it rounds do. Each side may have its own.
  Choices methods;
  Dial dial;                        ///< as the formula last used it
  std::optional<double> turned_to;  ///< replaces the value of the dial
};

/// The arguments of a call by name, with its tensors open. Asking for one that is absent, or of another
/// kind, throws a Misfit.
class Inputs {
 public:
  /// `signature` names the arguments in order, with spaces between. An argument that it does not name is a
  /// Misfit, unless it ends in "*". Throws a FileError for a file that cannot be read.
  Inputs(const Call& call, std::string_view signature, Workers& its_workers);

  Workers& workers;
  const bool hides_settings;
  TensorView output;  ///< It is contiguous from offset 0, so an offset in any view of it is an index.
  std::optional<TensorView> gradient;

  // A formula gets its inputs as a constant, and changes only these.
  mutable Guesses guesses;
  /// While guesses are tried, a formula checks only its first part, and records here that it had more.
  bool is_trial = false;
  mutable bool was_cut_short = false;

  bool has(std::string_view name) const;
  const TensorView* find_tensor(std::string_view name) const;
  const TensorView& tensor(std::string_view name) const;
  /// Returns a tensor, or a number as a tensor without axes.
  TensorView operand(std::string_view name) const;
  /// Returns `otherwise` as a tensor without axes if the argument is absent.
  TensorView operand(std::string_view name, float otherwise) const;
  double number(std::string_view name, double otherwise) const;
  bool flag(std::string_view name) const { return number(name, 0) != 0; }
  std::string_view word(std::string_view name, std::string_view otherwise) const;
  /// Returns a list, or a single integer as a list. It is empty if the argument is absent.
  std::vector<std::int64_t> integers(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t otherwise) const;

  /// Returns an argument, or else the first of the `usual` values. If settings are hidden, it picks any.
  double setting(std::string_view name, std::initializer_list<double> usual) const;
  /// Returns the value to use for a formula's one dial. That is `dial.value`, unless others are being tried.
  double dial(Dial dial) const {
    dial.value = guesses.turned_to.value_or(dial.value);
    return (guesses.dial = dial).value;
  }
  std::size_t pick_setting(std::size_t count) const { return guesses.settings.pick(count); }
  std::size_t pick_method(std::size_t count) const { return guesses.methods.pick(count); }

  /// Returns the relative error that one rounding leaves, in the coarsest type of the call.
  double rounding() const { return rounding_; }

 private:
  TensorView open(const std::string& path);

  std::map<std::string, TensorView, std::less<>> tensors_;
  std::map<std::string, std::string, std::less<>> texts_;
  double rounding_ = 0;
};

/// Returns the name by which formulas know an argument. It is empty for a position beyond the signature.
std::string argument_name(std::string_view key, std::string_view signature);

}  // namespace ascendtool::replay
