#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text/text.h"
#include "command_help.h"

namespace ascendtool::cli {
namespace {

/// Says what the shell can suggest for the value of an option.
struct ValueCompletion {
  enum Kind : std::uint8_t { kNothing, kFolders, kFiles, kWords };

  Kind kind = kNothing;
  std::string words;  ///< separated by spaces
};

/// The name of the value decides: a name with capitals is a placeholder, and any other lists the literal
/// choices.
ValueCompletion completion_for(std::string_view value_name) {
  constexpr auto kFileWords =
      std::to_array<std::string_view>({"FILE", "PATH", "DUMPS", "MODEL", "JSON", "CSV", "OTHER", ".json"});
  if (value_name == "FOLDER" || value_name == "STORE") return {ValueCompletion::kFolders};
  if (std::ranges::any_of(kFileWords, [&](std::string_view word) { return contains(value_name, word); }))
    return {ValueCompletion::kFiles};
  if (std::ranges::any_of(value_name, [](char c) { return c >= 'A' && c <= 'Z'; })) return {};
  return {ValueCompletion::kWords, replace_all(value_name, "|", " ")};
}

bool is_optional(const OptionHelp& option) { return option.value_name.starts_with('['); }

/// Returns a pattern for `case`. It is matched against the command and its arguments, each with spaces around
/// it.
std::string pattern_of(const CommandPage& page) {
  if (page.form.empty()) return fmt::format("' {} '*", page.command);
  std::vector<std::string> patterns;
  patterns.reserve(page.markers.size());
  for (const std::string& marker : page.markers)
    patterns.push_back(fmt::format("' {}'*' {}'[\\ =]*", page.command, marker));
  return join(patterns, " | ");
}

constexpr const char* kBash = R"sh(# Completion of ascendtool for bash, from `ascendtool --generate bash`.

_ascendtool() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} offer options
  # bash cuts --name=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  if ((COMP_CWORD == 1)); then
    offer='{commands} --help --version --generate'
  else
    case " ${{COMP_WORDS[*]:1}} " in
    ' --generate '*) offer='man bash zsh' ;;
    ' help '*) offer='{commands}' ;;
{pages}    esac
    [[ $word == -* || ! -v offer ]] && offer=$options
  fi
  case $offer in
  :files) compopt -o default 2>/dev/null; COMPREPLY=() ;;
  :folders) compopt -o dirnames 2>/dev/null; COMPREPLY=() ;;
  *) mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word") ;;
  esac
}}

complete -F _ascendtool ascendtool
)sh";

std::string bash_words(const ValueCompletion& completion) {
  if (completion.kind == ValueCompletion::kFiles) return ":files";
  return completion.kind == ValueCompletion::kFolders ? ":folders" : completion.words;
}

std::string bash_page(const CommandPage& page) {
  std::string names = page.form_switch.empty() ? "--help" : "--help " + page.form_switch;
  std::string values;
  for (const OptionHelp& option : page.help.options) {
    names += " " + join(option.names, " ");
    if (option.value_name.empty()) continue;
    values += fmt::format("      {}) offer='{}' ;;\n", join(option.names, " | "),
                          bash_words(completion_for(option.value_name)));
  }
  if (page.help.takes_paths) values += "      *) offer=:files ;;\n";
  return fmt::format("    {})\n      options='{}'\n      case $before in\n{}      esac\n      ;;\n",
                     pattern_of(page), names, values);
}

constexpr const char* kZsh = R"sh(#compdef ascendtool
# Completion of ascendtool for zsh, from `ascendtool --generate zsh`.

_ascendtool() {{
  if ((CURRENT == 2)); then
    local -a commands=(
{commands}      '--help:list the commands'
      '--version:name the commit and the SIMD target'
      '--generate:print the manual page or a completion script'
    )
    _describe command commands
    return
  fi
  shift words
  ((CURRENT--))
  case " ${{words[*]}} " in
  ' --generate '*) compadd man bash zsh ;;
{pages}  esac
}}

if [[ $funcstack[1] == _ascendtool ]]; then _ascendtool "$@"; else compdef _ascendtool ascendtool; fi
)sh";

std::string shell_quoted(std::string_view text) { return "'" + replace_all(text, "'", "'\\''") + "'"; }

/// Escapes the text for a field of an `_arguments` specification.
std::string zsh_field(std::string_view text) {
  std::string field;
  for (const char c : text) field += contains("\\[]:", {&c, 1}) ? std::string{'\\', c} : std::string{c};
  return field;
}

std::string zsh_value(const OptionHelp& option) {
  if (option.value_name.empty()) return "";
  const ValueCompletion completion = completion_for(option.value_name);
  // The actions are in the order of ValueCompletion::Kind.
  const std::array<std::string, 4> actions{" ", "_files -/", "_files", "(" + completion.words + ")"};
  return fmt::format("{}{}:{}", is_optional(option) ? "::" : ":", zsh_field(option.value_name),
                     actions[completion.kind]);
}

std::string zsh_page(const CommandPage& page) {
  std::vector<std::string> lines{"_arguments", shell_quoted("--help[show the options and examples]")};
  for (const OptionHelp& option : page.help.options) {
    for (const std::string& name : option.names) {
      lines.push_back(shell_quoted(fmt::format("*{}{}[{}]{}", name, option.value_name.empty() ? "" : "=",
                                               zsh_field(option.text), zsh_value(option))));
    }
  }
  if (!page.form_switch.empty())
    lines.push_back(shell_quoted(page.form_switch + "[another form of this command]"));
  if (page.help.takes_paths) lines.push_back(shell_quoted("*:path:_files"));
  return fmt::format("  {})\n    {}\n    ;;\n", pattern_of(page), join(lines, " \\\n      "));
}

}  // namespace

std::string bash_completion(std::span<const CommandPage> pages) {
  std::vector<std::string> commands;
  for (const CommandPage& page : pages) {
    if (page.form.empty()) commands.push_back(page.command);
  }
  std::string cases;
  for (const CommandPage& page : std::views::reverse(pages)) cases += bash_page(page);
  return fmt::format(kBash, fmt::arg("commands", join(commands, " ")), fmt::arg("pages", cases));
}

std::string zsh_completion(std::span<const CommandPage> pages) {
  std::string commands;
  for (const CommandPage& page : pages) {
    if (page.form.empty())
      commands += fmt::format("      {}\n", shell_quoted(page.command + ":" + page.summary));
  }
  std::string cases;
  for (const CommandPage& page : std::views::reverse(pages)) cases += zsh_page(page);
  return fmt::format(kZsh, fmt::arg("commands", commands), fmt::arg("pages", cases));
}

}  // namespace ascendtool::cli
