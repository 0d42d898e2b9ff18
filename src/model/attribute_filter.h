#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"
#include "model/reading.h"

namespace ascendtool::model {

/// This says which wanted attribute a key in a file stands for.
struct KeyMatch {
  std::string_view key;  ///< empty if the attribute is not wanted
  /// Older toolchains put the operator's name before a few keys. If `owner` is not empty, the attribute
  /// counts only for an operator of that name.
  std::string_view owner;
};

/// The result refers to `written` and to `keys`.
KeyMatch match_key(std::string_view written, AttributeKeys keys);

/// Collects the attributes of one operator, whose name may come after them in the file.
class AttributeCollector {
 public:
  /// If two attributes have the same key, the first one is kept.
  void add(Attribute attribute, std::string_view owner);
  /// Leaves the collector empty.
  Attributes take(std::string_view operator_name);

 private:
  Deduplicator<Attribute> deduplicator_;
  std::vector<Shared<Attribute>> plain_;
  std::vector<std::pair<std::string, Shared<Attribute>>> owned_;
};

}  // namespace ascendtool::model
