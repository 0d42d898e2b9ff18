#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command_help.h"
#include "tensor/shape.h"

namespace ascendtool::cli {

using Arguments = std::span<const std::string>;

/// The text that the user typed for an option. A conversion that fails throws an Error that names the option.
struct Value {
  std::string option;
  std::string text;

  std::int64_t integer(std::int64_t min, std::int64_t max = std::numeric_limits<std::int64_t>::max()) const;
  double positive_real() const;
  /// Parses a shape such as "1,3,224,224".
  Shape shape() const;
  [[noreturn]] void reject(std::string_view expected) const;
};

/// Holds the options of one subcommand. They are declared once, for both parsing and help.
///
/// Names are joined by commas, as users type them: "-out,--output". The last must start with two dashes. A
/// name with one dash is a whole word, as in msaccucmp, and never a bundle of letters.
class CommandLine {
 public:
  using Handler = std::function<void(const Value&)>;

  /// `introduction` and `examples` are printed before and after the options in the help.
  CommandLine(std::string command, std::string introduction, std::string examples);

  /// Starts a heading in the help.
  void section(std::string title) { section_ = std::move(title); }

  void flag(std::string_view names, std::string help, bool& variable);
  /// Declares a flag without a variable. Use `has` to see whether it was given.
  void flag(std::string_view names, std::string help);
  /// If the option is given twice, the last value wins.
  void option(std::string_view names, std::string value_name, std::string help, Handler handler);
  void option(std::string_view names, std::string value_name, std::string help, std::string& variable);
  /// If the option is given without a value, `variable` becomes the empty string.
  void option_or_flag(std::string_view names, std::string value_name, std::string help,
                      std::optional<std::string>& variable);
  /// Declares an option that may be given several times.
  void repeated(std::string_view names, std::string value_name, std::string help,
                std::vector<std::string>& variable);
  /// Declares an option that takes all the words up to the next option.
  void words(std::string_view names, std::string value_name, std::string help,
             std::vector<std::string>& variable);
  /// Collects the words that belong to no option.
  void positionals(std::vector<std::string>& variable) { positionals_ = &variable; }

  CommandHelp help() const;
  bool declares(std::string_view name) const { return find(name) != nullptr; }

  /// Stores the values of the options, or throws an Error.
  void parse(Arguments arguments);

  /// Returns whether the option was given. `name` must be its first name.
  bool has(std::string_view name) const;
  /// Returns the first names of the options that were given.
  const std::vector<std::string>& given() const { return given_; }
  /// Throws an Error unless the option was given.
  void require(std::string_view name) const;

 private:
  enum class Arity : std::uint8_t { kFlag, kOne, kOneOrNone, kRepeated, kWords };

  struct Option : OptionHelp {
    Arity arity;
    Handler handler;
  };

  void add(std::string_view names, Arity arity, std::string value_name, std::string help, Handler handler);
  const Option* find(std::string_view name) const;
  [[noreturn]] void fail_unknown(std::string_view name) const;
  std::vector<std::string> with_long_names(Arguments arguments);
  void dispatch(std::vector<std::string> words) const;

  std::string command_;
  std::string introduction_;
  std::string examples_;
  std::string section_ = "Options";
  std::vector<Option> options_;
  std::vector<std::string>* positionals_ = nullptr;
  std::vector<std::string> given_;
};

}  // namespace ascendtool::cli
