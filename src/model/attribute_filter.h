#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/model.h"
#include "model/reading.h"

namespace ascendtool::model {

/// What a key in a file stands for.
struct KeyMatch {
  std::string_view key;  ///< empty if the attribute is not wanted
  /// Older toolchains put the operator's name before a few keys. If this is not empty, the attribute counts
  /// only on an operator of that name.
  std::string_view owner;
};

/// The result refers to `written` and to `keys`.
KeyMatch match_key(std::string_view written, AttributeKeys keys);

/// Collects the attributes of one operator, whose name may come after them in the file.
class AttributeCollector {
 public:
  /// Of two with one key, the first counts.
  void add(Attribute attribute, std::string_view owner);
  /// Leaves the collector empty.
  Attributes take(std::string_view operator_name);

 private:
  Sharer<Attribute> sharer_;
  std::vector<Shared<Attribute>> plain_;
  std::vector<std::pair<std::string, Shared<Attribute>>> owned_;
};

}  // namespace ascendtool::model
