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

/// This is a value in a YAML file that people write by hand. It is read strictly: a value of the wrong kind,
/// a repeated key or an unknown key throws a FileError that gives the line.
class YamlValue {
 public:
  /// Throws a FileError if the file is not one YAML document.
  static YamlValue read(const std::string& path);

  bool is_null() const;
  bool is_list() const;
  bool is_map() const;

  std::string text() const;
  /// A single value counts as a list of one item, and a null as an empty list.
  std::vector<YamlValue> items() const;
  /// Returns the entries in the order of the file. Those that `<<` merges in come last, unless their keys are
  /// already there.
  std::vector<std::pair<std::string, YamlValue>> entries() const;
  /// Returns the entries by their names in `known`. The file may write a name in any letter case.
  std::map<std::string, YamlValue> fields(std::initializer_list<std::string_view> known) const;

  /// Returns a text such as "gate.yaml: line 3", with which a message can start.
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
