#include "base/formats/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kMergeKey = "<<";

constexpr std::size_t kMaxYamlBytes = 16 << 20;
/// yaml-cpp takes about 500 bytes and 3 microseconds for each value.
constexpr std::size_t kMaxValues = 200'000;
constexpr std::size_t kMaxLevels = 100;

constexpr std::string_view kTooLarge = "is larger than the limit of 16 MiB for a YAML file";
constexpr std::string_view kTooMany = "has more than the limit of 200,000 values for a YAML file";

std::string_view typing_mistake_in(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  line = line.substr(0, line.find('#'));
  if (trim(line).empty()) return {};
  if (!is_utf8(line)) return "is not UTF-8 text; save it as UTF-8";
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

class YamlChecker : public YAML::EventHandler {
 public:
  explicit YamlChecker(const std::string& path) : path_(path) {}

  // At a comma outside all brackets, yaml-cpp reads empty documents forever.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "unexpected text");
    anchored_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark&, YAML::anchor_t anchor) override { add(anchor, {1, 0}); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!is_utf8(text)) fail_not_utf8(path_, mark.line + 1);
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
    if (total_.values > kMaxValues) throw FileError(path_, std::string(kTooMany));
    if (total_.bytes > kMaxYamlBytes) fail_file(path_, "{}, once its aliases are spelt out", kTooLarge);
    if (open_.size() + size.levels > kMaxLevels)
      fail_file(path_, "is nested deeper than the limit of {} levels", kMaxLevels);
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

/// Returns the text with plain line ends. Rules are often copied from a web page, so no-break spaces become
/// plain ones.
std::string read_yaml_text(const std::string& path) {
  if (size_of_file(path) > kMaxYamlBytes) throw FileError(path, std::string(kTooLarge));
  std::string text = replace_all(replace_all(read_text_file(path), "\r\n", "\n"), "\u00A0", " ");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

/// Returns a hint such as " (line 3 is indented with a tab; use spaces)" for the first character that only
/// looks like syntax. Returns an empty string if there is no such character.
std::string yaml_typing_hint(std::string_view text) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (const std::string_view mistake = typing_mistake_in(line); !mistake.empty())
      return fmt::format(" (line {} {})", number, mistake);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return "";
}

/// Throws a FileError if a key or a value is not UTF-8, or if the text is too deep or too large with its
/// aliases expanded. Callers may therefore recurse over the nodes. yaml-cpp's exceptions pass through.
void check_yaml(const std::string& text, const std::string& path) {
  // yaml-cpp stores every token up to the end of the outermost bracket before it reports the first value.
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (std::cmp_greater(std::ranges::count_if(text, starts_value), kMaxValues))
    throw FileError(path, std::string(kTooMany));
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (YamlChecker checker(path); parser.HandleNextDocument(checker);) {
  }
}

}  // namespace

struct YamlValue::Source {
  std::string path;
  /// This ends every message, because a typing mistake can cause any error, even many lines later.
  std::string typing_hint;
};

YamlValue::YamlValue(const YAML::Node& node, std::shared_ptr<const Source> source, int line)
    : node_(std::make_shared<YAML::Node>(node)), source_(std::move(source)), line_(line) {}

YamlValue YamlValue::read(const std::string& path) {
  const std::string text = read_yaml_text(path);
  const auto source = std::make_shared<const Source>(Source{path, yaml_typing_hint(text)});
  try {
    check_yaml(text, path);
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    const auto has_content = [](const YAML::Node& document) { return !document.IsNull(); };
    const auto document = std::ranges::find_if(documents, has_content);
    if (std::ranges::count_if(documents, has_content) > 1) {
      if (document->IsScalar())
        fail_file(path, "line {} is not `key: value`; start a title with #", document->Mark().line + 1);
      throw FileError(path, "holds several YAML documents; keep one");
    }
    return {document == documents.end() ? YAML::Node() : *document, source, 1};
  } catch (const YAML::Exception& error) {
    fail_file(path, "line {}: is not valid YAML: {}{}", error.mark.line + 1, error.msg, source->typing_hint);
  }
}

bool YamlValue::is_null() const { return node_->IsNull(); }
bool YamlValue::is_list() const { return node_->IsSequence(); }
bool YamlValue::is_map() const { return node_->IsMap(); }

std::string YamlValue::text() const {
  if (!node_->IsScalar()) fail("expected a single value");
  return node_->Scalar();
}

YamlValue YamlValue::child(const YAML::Node& node, const YAML::Node& located) const {
  return {node, source_, located.Mark().is_null() ? line_ : located.Mark().line + 1};
}

std::vector<YamlValue> YamlValue::items() const {
  if (is_null()) return {};
  if (!is_list()) return {*this};
  std::vector<YamlValue> values;
  for (const auto& item : *node_) values.push_back(child(item, item));
  return values;
}

std::vector<std::pair<std::string, YamlValue>> YamlValue::entries() const {
  if (is_null()) return {};
  if (!is_map()) fail("expected lines of the form `key: value`");
  std::vector<std::pair<std::string, YamlValue>> values;
  std::set<std::string> seen;
  std::vector<YamlValue> merged;
  for (const auto& entry : *node_) {
    const std::string key = child(entry.first, entry.first).text();
    const YamlValue value = child(entry.second, entry.first);
    if (!seen.insert(key).second) value.fail(fmt::format("the key {} is given twice", key));
    if (key == kMergeKey) {
      merged = value.items();
    } else {
      values.emplace_back(key, value);
    }
  }
  for (const YamlValue& defaults : merged) {
    for (auto& entry : defaults.entries()) {
      if (seen.insert(entry.first).second) values.push_back(std::move(entry));
    }
  }
  return values;
}

std::map<std::string, YamlValue> YamlValue::fields(std::initializer_list<std::string_view> known) const {
  const std::vector<std::string> names(known.begin(), known.end());
  std::map<std::string, YamlValue> values;
  for (const auto& entry : entries()) {
    const auto name = std::ranges::find_if(
        names, [&](const std::string& other) { return equal_ignoring_case(entry.first, other); });
    if (name == names.end()) {
      entry.second.fail(fmt::format("unknown key {}; the keys here are {}", entry.first, join(names, ", ")));
    }
    if (!values.emplace(*name, entry.second).second)
      entry.second.fail(fmt::format("the key {} is given twice", *name));
  }
  return values;
}

std::string YamlValue::place() const { return fmt::format("{}: line {}", source_->path, line_); }

void YamlValue::fail(std::string_view cause) const {
  fail_file(source_->path, "line {}: {}{}", line_, cause, source_->typing_hint);
}

}  // namespace ascendtool
