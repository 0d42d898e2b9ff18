#include "base/formats/yaml_text.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::size_t kMostBytes = 16 << 20;
/// yaml-cpp takes about 500 bytes and 3 microseconds for each.
constexpr std::size_t kMostValues = 200'000;
constexpr std::size_t kMostLevels = 100;

constexpr std::string_view kTooLarge = "is larger than the limit of 16 MiB for a YAML file";
constexpr std::string_view kTooMany = "has more than the limit of 200,000 values for a YAML file";

std::string_view slip_in(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  line = line.substr(0, line.find('#'));
  if (trim(line).empty()) return {};
  if (line.starts_with('\t')) return "is indented with a tab; use spaces";
  if (line.starts_with("\u3000")) return "is indented with a full-width space; use plain spaces";
  if (line.find("：") < line.find(':'))
    return "has a full-width colon; use a plain one, and a space after it";
  const std::string_view value = line.substr(line.find(':') + 1);
  const std::string_view start = value.substr(std::min(value.find_first_not_of(" -["), value.size()));
  if (start.starts_with("“") || start.starts_with("‘")) return "has curly quotes; use straight ones";
  if (trim(value).starts_with('[') && contains(value, "，")) return "has a full-width comma; use a plain one";
  return {};
}

class LimitChecker : public YAML::EventHandler {
 public:
  explicit LimitChecker(const std::string& path) : path_(path) {}

  // At a comma outside all brackets, yaml-cpp reads empty documents without end, and never moves on.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "unexpected text");
    anchored_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark&, YAML::anchor_t anchor) override { add(anchor, {1, 0}); }
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    add(anchor, {1, text.size()});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchored_.find(anchor);
    if (known == anchored_.end())
      fail_file(path_, "line {}: an alias stands inside its own anchor", mark.line + 1);
    add(YAML::NullAnchor, known->second);
  }

  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Size {
    std::size_t values = 0;
    std::size_t bytes = 0;
    std::size_t levels = 0;
  };

  struct Collection {
    YAML::anchor_t anchor;
    Size before;
    std::size_t inner_levels = 0;
  };

  void add(YAML::anchor_t anchor, Size size) {
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values > kMostValues) throw FileError(path_, std::string(kTooMany));
    if (total_.bytes > kMostBytes) fail_file(path_, "{}, once its aliases are spelt out", kTooLarge);
    if (open_.size() + size.levels > kMostLevels)
      fail_file(path_, "is nested deeper than the limit of {} levels", kMostLevels);
    finish(anchor, size);
  }

  void finish(YAML::anchor_t anchor, Size size) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = size;
    if (!open_.empty()) open_.back().inner_levels = std::max(open_.back().inner_levels, size.levels);
  }

  void open(YAML::anchor_t anchor) {
    const Size before = total_;
    add(YAML::NullAnchor, {1, 0, 1});
    open_.push_back({anchor, before});
  }

  void close() {
    const Collection closed = open_.back();
    open_.pop_back();
    finish(closed.anchor, {total_.values - closed.before.values, total_.bytes - closed.before.bytes,
                           closed.inner_levels + 1});
  }

  const std::string& path_;
  Size total_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Size> anchored_;
  int last_start_ = -1;
};

}  // namespace

std::string read_yaml_text(const std::string& path) {
  if (size_of_file(path) > kMostBytes) throw FileError(path, std::string(kTooLarge));
  std::string text = replace_all(replace_all(read_text_file(path), "\r\n", "\n"), "\u00A0", " ");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string yaml_typing_hint(std::string_view text) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (const std::string_view slip = slip_in(line); !slip.empty())
      return fmt::format(" (line {} {})", number, slip);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return "";
}

void check_yaml_limits(const std::string& text, const std::string& path) {
  // yaml-cpp keeps every token up to the end of the outermost bracket before it reports the first.
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (std::cmp_greater(std::ranges::count_if(text, starts_value), kMostValues))
    throw FileError(path, std::string(kTooMany));
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (LimitChecker checker(path); parser.HandleNextDocument(checker);) {
  }
}

}  // namespace ascendtool
