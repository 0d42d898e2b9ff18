// What the binary says of itself: its version, its manual page and its completions.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "base/text/text.h"
#include "support/process.h"

namespace ascendtool::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using Texts = std::vector<std::string>;

/// zsh completes only in its line editor, so this types into one.
constexpr const char* kZshTypist = R"(
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; bindkey -e'
zpty -w shell 'ascendtool() { print -r -- "$*" > typed; exit }'
zpty -w shell "ascendtool $1"$'\t'
while zpty -r shell line; do :; done
cat typed
)";

class SelfDescription : public testing::Test {
 protected:
  std::string output_of(const std::string& line) const {
    const Finished run = run_tool(scratch, words(line));
    EXPECT_EQ(run.status, 0) << run;
    return run.out;
  }

  static Texts all_of(const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1),
            std::sregex_token_iterator()};
  }

  Texts commands() const { return all_of(output_of("--help"), "\n  ([a-z_-]+)  "); }
  Texts options_of(const std::string& command) const {
    return all_of(output_of(command + " --help"), "(?:\n  |, )(--?[a-z][a-z_-]*)(?=,| [A-Z\\[]|  |\n)");
  }

  /// The last word is the one to complete; `_` stands for an empty one.
  Texts bash_offers(const std::string& line) const {
    scratch.write("completion", output_of("--generate bash"));
    Texts command{
        "bash", "-c",
        R"(source completion; compopt() { echo "$2"; }; COMP_WORDS=(ascendtool "${@/#_/}"); COMP_CWORD=$#
                     _ascendtool; echo "${COMPREPLY[@]}")",
        "bash"};
    std::ranges::copy(words(line), std::back_inserter(command));
    const Finished run = run_program(scratch, command);
    EXPECT_EQ(run.err, "");
    return words(replace_all(run.out, "\n", " "));
  }

  std::string zsh_completes(const std::string& line) const {
    scratch.write("_ascendtool", output_of("--generate zsh"));
    return std::string(trim(run_program(scratch, {"zsh", "-f", "-c", kZshTypist, "zsh", line}).out));
  }

  Scratch scratch;
};

TEST_F(SelfDescription, TheVersionNamesTheCommitAndTheSimdTarget) {
  EXPECT_THAT(output_of("--version"),
              MatchesRegex("ascendtool [0-9.]+ \\(commit ([0-9a-f]{12}(-dirty)?|unknown), SIMD "
                           "[A-Za-z0-9_]+, with(out)? MPI\\)\n"));
}

TEST_F(SelfDescription, MpiIsRefusedByNameIfTheBuildLacksIt) {
  const bool has_mpi = contains(output_of("--version"), "with MPI");
  for (const std::string command : {"compare", "profile-import"}) {
    EXPECT_THAT(output_of(command + " --mpi --help"), HasSubstr("  --mpi"));
    if (has_mpi) continue;
    const Finished run = run_tool(scratch, {command, "--mpi"});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("--mpi: this ascendtool was built without MPI"));
  }
}

TEST_F(SelfDescription, EveryOptionOfTheHelpIsInTheManualAndTheCompletions) {
  const std::string manual = replace_all(output_of("--generate man"), "\\-", "-");
  const std::string zsh = output_of("--generate zsh");
  Texts forms = commands();
  ASSERT_THAT(forms, Contains("profile-view"));
  forms.emplace_back("compare -tp");
  for (const std::string& form : forms) {
    const Texts options = options_of(form);
    ASSERT_THAT(options, Contains("--verbose")) << form;
    EXPECT_THAT(bash_offers(form + " -"), testing::IsSupersetOf(options)) << form;
    for (const std::string& option : options) {
      EXPECT_TRUE(contains(manual, option + ",") || contains(manual, option + "\\fR")) << option;
      EXPECT_TRUE(contains(zsh, "'*" + option + "[") || contains(zsh, "'*" + option + "=[")) << option;
    }
  }
}

TEST_F(SelfDescription, BashCompletesCommandsOptionsAndValues) {
  EXPECT_THAT(bash_offers("gr"), ElementsAre("graph-visualize"));
  EXPECT_THAT(bash_offers("compare -m npu --fail"), ElementsAre("--fail-on", "--fail-if"));
  EXPECT_THAT(bash_offers("compare -m _"), ElementsAre("default"));
  EXPECT_THAT(bash_offers("compare -out _"), ElementsAre("dirnames"));
  EXPECT_THAT(bash_offers("compare --jobs _"), IsEmpty());
  EXPECT_THAT(bash_offers("profile-import --prefer _"), ElementsAre("db", "text"));
  EXPECT_THAT(bash_offers("profile-import --prefer = t"), ElementsAre("text"));
  EXPECT_THAT(bash_offers("inspect --json _"), ElementsAre("default"));
}

TEST_F(SelfDescription, BashFollowsTheFormsOfCompare) {
  EXPECT_THAT(bash_offers("compare -"), AllOf(Contains("-cf"), Contains("-tp"), Not(Contains("--xlsx"))));
  EXPECT_THAT(bash_offers("compare -tp a -"), AllOf(Contains("--xlsx"), Not(Contains("-cf"))));
  EXPECT_THAT(bash_offers("compare -i c.json --xl"), ElementsAre("--xlsx"));
  EXPECT_THAT(bash_offers("compare -op a -i 0 -"), AllOf(Contains("-cf"), Not(Contains("--xlsx"))));
  EXPECT_THAT(bash_offers("compare --target_path a --xl"), ElementsAre("--xlsx"));
  EXPECT_THAT(bash_offers("compare -m offline_data -tp a -"),
              AllOf(Contains("-cfr"), Not(Contains("--xlsx"))));
}

TEST_F(SelfDescription, ZshCompletesCommandsOptionsAndValues) {
  scratch.write("some.om", "");
  EXPECT_EQ(zsh_completes("gr"), "graph-visualize");
  EXPECT_EQ(zsh_completes("compare -m npu -overfl"), "compare -m npu -overflow_detection");
  EXPECT_EQ(zsh_completes("compare -tp a --xl"), "compare -tp a --xlsx");
  EXPECT_EQ(zsh_completes("compare -tp=a --xl"), "compare -tp=a --xlsx");
  EXPECT_EQ(zsh_completes("profile-import --prefer t"), "profile-import --prefer text");
  EXPECT_EQ(zsh_completes("advise som"), "advise some.om");
}

TEST_F(SelfDescription, GenerateNamesWhatItCanMake) {
  const Finished run = run_tool(scratch, {"--generate", "fish"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("man, bash and zsh"));
}

}  // namespace
}  // namespace ascendtool::test
