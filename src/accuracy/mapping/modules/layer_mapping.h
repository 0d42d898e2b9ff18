#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/mapping/modules/scopes.h"

namespace ascendtool::mapping {

/// The class key for what the model holds directly.
inline constexpr std::string_view kTopLayer = "TopLayer";

/// Starts a value that is meant to lead nowhere, to keep a layer from matching by the accident of its name.
inline constexpr std::string_view kNoPartner = "no_partner_for_";

/// Inside any target module of this class, the path `key` is the golden's `value`.
struct Rule {
  std::string class_name;
  std::string key;
  std::string value;
  std::string doubt;  ///< why an inferred rule deserves a second look
};

/// The content of a mapping.yaml.
class LayerMapping {
 public:
  /// A place between two steps of a translation.
  struct Stop {
    std::size_t consumed = 0;  ///< characters of the scope
    std::size_t written = 0;   ///< characters of its translation
    std::string class_name;
    const Rule* rule = nullptr;  ///< that the next step follows; valid until a rule is added
  };

  /// In the order in which they were added.
  const std::vector<Rule>& rules() const { return rules_; }
  bool has_rule(std::string_view class_name, std::string_view key) const;
  /// Does nothing if the class has a rule for that key already.
  void add(Rule rule);

  /// A scope of `target` as the golden would have it. `stops`, if given, gets the place before each step.
  std::string translate(std::string_view scope, const Scopes& target,
                        std::vector<Stop>* stops = nullptr) const;

 private:
  /// The one with the longest key that starts `rest`; null if there is none.
  const Rule* find_rule(std::string_view class_name, std::string_view rest) const;

  std::vector<Rule> rules_;
  std::size_t longest_key_ = 0;
  std::map<std::string, std::map<std::string, std::size_t, std::less<>>, std::less<>> by_class_;
};

/// The class under which rules for what is inside `path` are written. A level without a node goes by its own
/// name.
std::string class_at(std::string_view path, const Scopes& target);

struct MappingFile {
  LayerMapping mapping;
  std::vector<std::string> class_names;  ///< also those that have no rule
  bool is_blank = false;                 ///< it has no rules, and does not say so with `{}`
};

/// Throws a FileError.
MappingFile read_layer_mapping(const std::string& path);

/// As a mapping.yaml that msprobe reads too, with each doubt as a comment.
std::string mapping_yaml(const LayerMapping& mapping);

}  // namespace ascendtool::mapping
