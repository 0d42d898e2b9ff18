#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "accuracy/mapping/modules/tree/tree.h"

// These mappings apply to the comparison table. They rewrite a target's name before it is looked up in the
// golden.

namespace ascendtool::mapping {

/// Maps a MindSpore API to a PyTorch API, whose items may be in another order.
struct ApiRule {
  std::string golden_stem;
  /// For each group that the rule lists, this maps an item to the golden's name for it, such as "0" or "dim".
  std::map<dump::ItemGroup, std::map<std::string, std::string>> items;

  /// Returns nothing if the item has no partner.
  std::optional<std::string> golden_suffix(const dump::ItemForm& form) const;
};

/// Holds the keys of each of the user's mapping files.
struct MappingKeys {
  std::set<std::string> items;
  std::set<std::string> cells;
  std::set<std::string> apis;

  /// Removes the keys that name something in the tree.
  void drop_found(const ModuleTree& target);
};

class NameMapping {
 public:
  /// Each argument is absent or a path. An empty path selects only the built-in rules. Throws a FileError.
  NameMapping(const std::optional<std::string>& data, const std::optional<std::string>& cells,
              const std::optional<std::string>& apis);

  /// Returns the golden's name for the node, without the pass and the call. `golden_stems` lists such names
  /// of the golden.
  std::string golden_stem(const Node& node, const std::unordered_set<std::string_view>& golden_stems) const;
  /// Returns null if the user has no rule for the node.
  const ApiRule* api_rule(const Node& node) const;
  /// Returns the full name of the matching golden item, or null if the user names none.
  const std::string* golden_item(const Node& node, const dump::Item& item) const;

  MappingKeys keys() const;

 private:
  std::string golden_module(std::string_view stem) const;

  std::unordered_map<std::string, std::string> items_;
  std::optional<std::vector<std::pair<std::string, std::string>>> cells_;
  std::optional<std::map<std::string, ApiRule, std::less<>>> apis_;
};

}  // namespace ascendtool::mapping
