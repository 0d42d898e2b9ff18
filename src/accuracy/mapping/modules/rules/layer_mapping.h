#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/mapping/modules/rules/scopes.h"

namespace ascendtool::mapping {

/// Rules for the direct children of the model are listed under this class.
inline constexpr std::string_view kTopLayer = "TopLayer";

/// A value with this prefix deliberately matches nothing. It stops a layer from matching only because of its
/// name.
inline constexpr std::string_view kNoPartner = "no_partner_for_";

/// The last field of a key or a value may list siblings that the other model has fused: `q_proj+k_proj`.
inline constexpr char kJoiningSign = '+';

/// Inside any target module of this class, the path `key` is the golden's `value`.
struct Rule {
  std::string class_name;
  std::string key;
  std::string value;
  std::string doubt;  ///< why the user should check this inferred rule
};

/// Holds the rules of a mapping.yaml.
class LayerMapping {
 public:
  /// Records the state of a translation before one of its steps.
  struct Step {
    std::size_t consumed = 0;  ///< the characters of the scope that were read
    std::size_t written = 0;   ///< the characters of the translation that were written
    std::string class_name;
    const Rule* rule = nullptr;  ///< the rule that this step applies; valid until a rule is added
  };

  /// Returns the rules in the order in which they were added.
  const std::vector<Rule>& rules() const { return rules_; }
  bool has_rule(std::string_view class_name, std::string_view key) const;
  /// Does nothing if the class has a rule for that key already.
  void add(Rule rule);

  /// Translates a scope of `target` into the golden's names. If `steps` is not null, it receives every step.
  std::string translate(std::string_view scope, const Scopes& target,
                        std::vector<Step>* steps = nullptr) const;

 private:
  /// Returns the rule with the longest key that `rest` starts with, or null.
  const Rule* find_rule(std::string_view class_name, std::string_view rest) const;

  std::vector<Rule> rules_;
  std::size_t longest_key_ = 0;
  std::map<std::string, std::map<std::string, std::size_t, std::less<>>, std::less<>> by_class_;
};

/// Returns the class under which rules for the contents of `path` are listed. For a level without a node,
/// that is its own name.
std::string class_at(std::string_view path, const Scopes& target);

struct MappingFile {
  LayerMapping mapping;
  std::vector<std::string> class_names;  ///< including the classes that have no rule
  bool is_blank = false;                 ///< The file has no rules, and does not say so with `{}`.
};

/// Throws a FileError.
MappingFile read_layer_mapping(const std::string& path);

/// Returns a mapping.yaml that msprobe can also read. Each doubt becomes a comment.
std::string mapping_yaml(const LayerMapping& mapping);

}  // namespace ascendtool::mapping
