#include "model/attribute_filter.h"

#include <algorithm>
#include <array>

namespace ascendtool::model {
namespace {

constexpr auto kKeysAfterName = std::to_array<std::string_view>({"_pattern", "_kernelname"});

}  // namespace

KeyMatch match_key(std::string_view written, AttributeKeys keys) {
  std::string_view owner;
  for (const std::string_view ending : kKeysAfterName) {
    if (written.ends_with(ending)) owner = written.substr(0, written.size() - ending.size());
  }
  const auto key = std::ranges::find(keys, written.substr(owner.size()));
  return key == keys.end() ? KeyMatch() : KeyMatch{*key, owner};
}

void AttributeCollector::add(Attribute attribute, std::string_view owner) {
  if (!owner.empty()) {
    owned_.emplace_back(owner, deduplicator_.share(std::move(attribute)));
  } else if (std::ranges::find(plain_, attribute.key, &Attribute::key) == plain_.end()) {
    plain_.push_back(deduplicator_.share(std::move(attribute)));
  }
}

Attributes AttributeCollector::take(std::string_view operator_name) {
  for (auto& [owner, attribute] : owned_) {
    if (owner != operator_name) continue;
    const auto plain = std::ranges::find(plain_, attribute->key, &Attribute::key);
    if (plain == plain_.end()) {
      plain_.push_back(std::move(attribute));
    } else if ((*plain)->texts.empty() || (*plain)->texts.front().empty()) {
      *plain = std::move(attribute);
    }
  }
  Attributes attributes{{std::make_move_iterator(plain_.begin()), std::make_move_iterator(plain_.end())}};
  plain_.clear();
  owned_.clear();
  return attributes;
}

}  // namespace ascendtool::model
