#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "accuracy/mapping/modules/tree.h"

// The mappings of the table, which rewrite a target's name before it is looked up in the golden.

namespace ascendtool::mapping {

/// An API of MindSpore that is another in PyTorch, with its items in another order.
struct ApiRule {
  std::string golden_stem;
  /// For a group that the rule speaks of, the golden's name for each item that has a partner: "0", "dim".
  std::map<dump::ItemGroup, std::map<std::string, std::string>> items;

  /// Nothing if the item has no partner.
  std::optional<std::string> golden_suffix(const dump::ItemForm& form) const;
};

/// The keys of each of the user's files.
struct MappingKeys {
  std::set<std::string> items;
  std::set<std::string> cells;
  std::set<std::string> apis;

  /// Drops those that name something in the tree.
  void drop_found(const ModuleTree& target);
};

class NameMapping {
 public:
  /// Each is absent, or a path, which is empty for the built-in rules alone. Throws a FileError.
  NameMapping(const std::optional<std::string>& data, const std::optional<std::string>& cells,
              const std::optional<std::string>& apis);

  /// All that is before the pass and the call in the golden's name for the node. `golden_stems` are those
  /// that the golden has.
  std::string golden_stem(const Node& node, const std::unordered_set<std::string_view>& golden_stems) const;
  /// Null if the user has none for it.
  const ApiRule* api_rule(const Node& node) const;
  /// The full name of the golden's item for this one; null if the user names none.
  const std::string* golden_item(const Node& node, const dump::Item& item) const;

  MappingKeys keys() const;

 private:
  std::string golden_module(std::string_view stem) const;

  std::unordered_map<std::string, std::string> items_;
  std::optional<std::vector<std::pair<std::string, std::string>>> cells_;
  std::optional<std::map<std::string, ApiRule, std::less<>>> apis_;
};

}  // namespace ascendtool::mapping
