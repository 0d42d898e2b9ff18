#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace YAML {
class Node;
}

namespace ascendtool {

/// A value in a YAML file that people write by hand. It is read strictly: asking for what it is not throws a
/// FileError that gives the line, as does a repeated or unknown key.
class YamlValue {
 public:
  /// Throws a FileError if the file is not one YAML document.
  static YamlValue read(const std::string& path);

  bool is_null() const;
  bool is_list() const;
  bool is_map() const;

  std::string text() const;
  /// A single value counts as a list of one, and nothing as an empty list.
  std::vector<YamlValue> items() const;
  /// In the order of the file. What a `<<` merges in comes last, unless its key is already there.
  std::vector<std::pair<std::string, YamlValue>> entries() const;
  /// By their names in `known`, which the file may write in any letter case.
  std::map<std::string, YamlValue> fields(std::initializer_list<std::string_view> known) const;

  /// "gate.yaml: line 3", to start a message with.
  std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Source;

  YamlValue(const YAML::Node& node, std::shared_ptr<const Source> source, int line);
  YamlValue child(const YAML::Node& node, const YAML::Node& located) const;

  std::shared_ptr<const YAML::Node> node_;
  std::shared_ptr<const Source> source_;
  int line_;
};

}  // namespace ascendtool
