#include "command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::cli {
namespace {

bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word.starts_with('-') && !parse_real(word);
}

}  // namespace

std::int64_t Value::integer(std::int64_t min, std::int64_t max) const {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (number && *number >= min && *number <= max) return *number;
  reject(max == std::numeric_limits<std::int64_t>::max()
             ? fmt::format("a whole number of at least {}", min)
             : fmt::format("a whole number from {} to {}", min, max));
}

double Value::positive_real() const {
  const std::optional<double> number = parse_real(text);
  if (!number || !std::isfinite(*number) || *number <= 0) reject("a number above 0");
  return *number;
}

Shape Value::shape() const {
  Shape extents;
  for (const std::string_view part : split(text, ',')) extents.push_back(parse_integer(part).value_or(0));
  if (extents.size() > kMaxRank || checked_element_count(extents).value_or(0) == 0)
    reject("a shape such as 1,3,224,224");
  return extents;
}

void Value::reject(std::string_view expected) const { fail("{} {}: expected {}", option, text, expected); }

CommandLine::CommandLine(std::string command, std::string introduction, std::string examples)
    : command_(std::move(command)), introduction_(std::move(introduction)), examples_(std::move(examples)) {}

void CommandLine::add(std::string_view names, Arity arity, std::string value_name, std::string help,
                      Handler handler) {
  const std::vector<std::string_view> parts = split(names, ',');
  options_.push_back({{{parts.begin(), parts.end()}, std::move(value_name), std::move(help), section_},
                      arity,
                      std::move(handler)});
}

void CommandLine::flag(std::string_view names, std::string help, bool& variable) {
  add(names, Arity::kFlag, "", std::move(help), [&variable](const Value&) { variable = true; });
}

void CommandLine::flag(std::string_view names, std::string help) {
  add(names, Arity::kFlag, "", std::move(help), [](const Value&) {});
}

void CommandLine::option(std::string_view names, std::string value_name, std::string help, Handler handler) {
  add(names, Arity::kOne, std::move(value_name), std::move(help), std::move(handler));
}

void CommandLine::option(std::string_view names, std::string value_name, std::string help,
                         std::string& variable) {
  option(names, std::move(value_name), std::move(help),
         [&variable](const Value& value) { variable = value.text; });
}

void CommandLine::option_or_flag(std::string_view names, std::string value_name, std::string help,
                                 std::optional<std::string>& variable) {
  add(names, Arity::kOneOrNone, std::move(value_name), std::move(help),
      [&variable](const Value& value) { variable = value.text; });
}

void CommandLine::repeated(std::string_view names, std::string value_name, std::string help,
                           std::vector<std::string>& variable) {
  add(names, Arity::kRepeated, std::move(value_name), std::move(help),
      [&variable](const Value& value) { variable.push_back(value.text); });
}

void CommandLine::words(std::string_view names, std::string value_name, std::string help,
                        std::vector<std::string>& variable) {
  add(names, Arity::kWords, std::move(value_name), std::move(help),
      [&variable](const Value& value) { variable.push_back(value.text); });
}

void CommandLine::parse(Arguments arguments) { dispatch(with_long_names(arguments)); }

bool CommandLine::has(std::string_view name) const { return std::ranges::count(given_, name) > 0; }

void CommandLine::require(std::string_view name) const {
  if (!has(name))
    fail("{} needs {} {}; see `ascendtool {} --help`", command_, name, find(name)->value_name, command_);
}

const CommandLine::Option* CommandLine::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      options_, [&](const Option& option) { return std::ranges::count(option.names, name) > 0; });
  return found == options_.end() ? nullptr : &*found;
}

void CommandLine::fail_unknown(std::string_view name) const {
  std::vector<std::string> known;
  for (const Option& option : options_) known.insert(known.end(), option.names.begin(), option.names.end());
  const std::string hint = suggest_nearest(name, known);
  fail("{} has no option {}{}", command_, name,
       hint.empty() ? fmt::format("; see `ascendtool {} --help`", command_) : hint);
}

// CLI11 would silently read `-outt` as `-o utt`, so we pass it only names with two dashes.
std::vector<std::string> CommandLine::with_long_names(Arguments arguments) {
  std::vector<std::string> words;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (*word == "--") {
      words.insert(words.end(), word, arguments.end());
      break;
    }
    if (!looks_like_option(*word)) {
      words.push_back(*word);
      continue;
    }
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const Option* const option = find(name);
    if (option == nullptr) fail_unknown(name);
    given_.push_back(option->names.front());
    const bool stands_alone =
        equals == std::string::npos && (word + 1 == arguments.end() || looks_like_option(word[1]));
    if (option->arity == Arity::kOneOrNone && stands_alone) {
      option->handler({name, ""});
      continue;
    }
    words.push_back(option->names.back());
    if (option->arity == Arity::kFlag) {
      if (equals != std::string::npos) fail("{} takes no value", name);
      continue;
    }
    const bool value_follows =
        equals == std::string::npos && word + 1 != arguments.end() && find(word[1]) == nullptr;
    words.push_back(value_follows ? *++word : equals == std::string::npos ? "" : word->substr(equals + 1));
    // An empty value is most often a shell variable that was never set, and must not switch a gate off.
    if (words.back().empty()) fail("{} needs a value: {}", name, option->value_name);
  }
  return words;
}

void CommandLine::dispatch(std::vector<std::string> words) const {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const Option& option : options_) {
    const auto handle = [&option](const CLI::results_t& texts) {
      for (const std::string& text : texts) option.handler({option.names.front(), text});
      return true;
    };
    if (option.arity == Arity::kFlag) {
      app.add_flag_callback(option.names.back(), [handle] { handle({""}); });
      continue;
    }
    CLI::Option* const added = app.add_option(option.names.back(), CLI::callback_t(handle));
    added->multi_option_policy(option.arity == Arity::kOne ? CLI::MultiOptionPolicy::TakeLast
                                                           : CLI::MultiOptionPolicy::TakeAll);
    added->allow_extra_args(option.arity == Arity::kWords);
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    fail("{}", error.what());
  }
  std::vector<std::string> rest = app.remaining();
  std::erase(rest, "--");
  if (positionals_ != nullptr) {
    *positionals_ = std::move(rest);
  } else if (!rest.empty()) {
    fail("{} belongs to no option; see `ascendtool {} --help`", rest.front(), command_);
  }
}

CommandHelp CommandLine::help() const {
  return {introduction_, {options_.begin(), options_.end()}, examples_, positionals_ != nullptr};
}

}  // namespace ascendtool::cli
