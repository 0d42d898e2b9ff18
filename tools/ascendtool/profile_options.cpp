#include "profile_options.h"

#include "base/text/text.h"

namespace ascendtool::cli {

void declare_preference(CommandLine& line, profile::Source& preferred) {
  line.option("--prefer", "db|text", "which form to read where a profile has both (default: db)",
              [&preferred](const Value& value) {
                if (value.text != "db" && value.text != "text") value.reject("db or text");
                preferred = value.text == "db" ? profile::Source::kDatabase : profile::Source::kText;
              });
}

void declare_top(CommandLine& line, std::string help, std::size_t& max_rows) {
  line.option("--top", "N|all", std::move(help), [&max_rows](const Value& value) {
    max_rows = value.text == "all" ? std::numeric_limits<std::size_t>::max() : value.integer(1);
  });
}

ExitStatus report_warnings(std::span<const profile::Warning> warnings, Job& job) {
  ExitStatus status = ExitStatus::kDone;
  for (const profile::Warning& warning : warnings) {
    if (warning.is_loss()) {
      log_error(printable(warning.text()));
      status = ExitStatus::kSomeUnreadable;
    } else {
      job.warn(warning.text());
    }
  }
  return status;
}

}  // namespace ascendtool::cli
