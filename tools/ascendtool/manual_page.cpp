#include <fmt/core.h>

#include "base/text/text.h"
#include "command_help.h"

namespace ascendtool::cli {
namespace {

constexpr const char* kHead = R"(.TH ASCENDTOOL 1 "" "ascendtool {}" "User Commands"
.nh
.ad l
.SH NAME
ascendtool \- tell why a model on an Ascend NPU is wrong or slow
.SH SYNOPSIS
.B ascendtool
.I COMMAND
.RI [ OPTION ...]
.br
.B ascendtool
.BR \-\-help " | " \-\-version " | " "\-\-generate man" | bash | zsh
.SH DESCRIPTION
Results go to stdout, and logs to stderr.
Inputs are never written to.
The full manual is in share/doc/ascendtool, beside the folder of the program.
)";

constexpr const char* kTail = R"(.SH ENVIRONMENT
.TP
.B NO_COLOR
If set, nothing is printed in colour.
.TP
.B XDG_CACHE_HOME
Where profile\-view keeps what it imports (default: ~/.cache).
)";

/// Dashes and quotes must stay ASCII, so that what is copied from the page can be run.
std::string escaped(std::string_view text) {
  std::string roff = replace_all(text, "\\", "\\e");
  roff = replace_all(roff, "-", "\\-");
  roff = replace_all(roff, "'", "\\(aq");
  return replace_all(roff, "`", "\\(ga");
}

/// The prefix stops roff from reading a leading dot as a request.
std::string line_of(std::string_view text) { return "\\&" + escaped(text) + "\n"; }

std::string introduction_of(const CommandHelp& help) {
  std::string roff;
  bool is_usage = false;
  for (const std::string_view line : split(trim(help.introduction), '\n')) {
    if (line.starts_with("Usage: ")) roff += ".nf\n";
    if (line.empty() && is_usage) roff += ".fi\n";
    is_usage = !line.empty() && (is_usage || line.starts_with("Usage: "));
    roff += line.empty() ? ".PP\n" : line_of(line);
  }
  return is_usage ? roff + ".fi\n" : roff;
}

std::string options_of(const CommandHelp& help) {
  std::string roff;
  std::string_view section;
  for (const OptionHelp& option : help.options) {
    if (option.section != section) roff += fmt::format(".SS {}\n", escaped(section = option.section));
    roff += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}", escaped(join(option.names, ", ")),
                        escaped(option.value_name), line_of(option.text));
  }
  return roff;
}

std::string examples_of(const CommandHelp& help) {
  std::string roff = ".SS Examples\n.EX\n";
  for (const std::string_view line : split(trim(help.examples), '\n')) roff += line_of(trim(line));
  return roff + ".EE\n";
}

}  // namespace

std::string manual_page(std::span<const CommandPage> pages) {
  std::string roff = fmt::format(kHead, ASCENDTOOL_VERSION) + ".SH COMMANDS\n";
  for (const CommandPage& page : pages) {
    if (page.form.empty())
      roff += fmt::format(".TP\n.B {}\n{}", escaped(page.command), line_of(page.summary));
  }
  const CommandPage* usual = nullptr;
  for (const CommandPage& page : pages) {
    if (page.form.empty()) usual = &page;
    roff += fmt::format(".SH ascendtool {}{}\n", escaped(page.command),
                        page.form.empty() ? "" : " " + escaped(page.form));
    const bool repeats = !page.form.empty() && page.help.introduction == usual->help.introduction;
    roff += repeats ? options_of(page.help)
                    : introduction_of(page.help) + options_of(page.help) + examples_of(page.help);
  }
  return roff + kTail;
}

}  // namespace ascendtool::cli
