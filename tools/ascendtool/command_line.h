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

bool asks_for_help(Arguments arguments);

/// Thrown in place of parsing, so that a subcommand can be asked what options it has.
struct HelpWanted {
  CommandHelp help;
};

/// What the user typed for an option. Asking for what it is not throws an Error that names the option.
struct Value {
  std::string option;
  std::string text;

  std::int64_t integer(std::int64_t least,
                       std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  double positive_real() const;
  /// "1,3,224,224"
  Shape shape() const;
  [[noreturn]] void reject(std::string_view expected) const;
};

/// The options of one subcommand: declared once, for parsing and for the help alike.
///
/// Names are joined by commas, as users type them: "-out,--output". The last must start with two dashes. A
/// name with one dash is a whole word, as in msaccucmp, and never a bundle of letters.
class CommandLine {
 public:
  using Handler = std::function<void(const Value&)>;

  /// `introduction` and `examples` go before and behind the options in the help.
  CommandLine(std::string command, std::string introduction, std::string examples);

  /// Starts a heading in the help.
  void section(std::string title) { section_ = std::move(title); }

  void flag(std::string_view names, std::string help, bool& target);
  /// One that only `has` tells of.
  void flag(std::string_view names, std::string help);
  /// If it is given twice, the last counts.
  void option(std::string_view names, std::string value_name, std::string help, Handler handler);
  void option(std::string_view names, std::string value_name, std::string help, std::string& target);
  /// Without a value, `target` becomes empty.
  void option_or_flag(std::string_view names, std::string value_name, std::string help,
                      std::optional<std::string>& target);
  /// May be given several times.
  void repeated(std::string_view names, std::string value_name, std::string help,
                std::vector<std::string>& target);
  /// Takes all the words up to the next option.
  void words(std::string_view names, std::string value_name, std::string help,
             std::vector<std::string>& target);
  /// Takes the words that belong to no option.
  void positionals(std::vector<std::string>& target) { positionals_ = &target; }

  /// Throws an Error, or HelpWanted.
  void parse(Arguments arguments);

  /// By the option's first name.
  bool has(std::string_view name) const;
  /// The first names of the options that were given.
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
  CommandHelp help() const;

  std::string command_;
  std::string introduction_;
  std::string examples_;
  std::string section_ = "Options";
  std::vector<Option> options_;
  std::vector<std::string>* positionals_ = nullptr;
  std::vector<std::string> given_;
};

}  // namespace ascendtool::cli
