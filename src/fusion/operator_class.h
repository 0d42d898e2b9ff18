#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/reading.h"

// These functions classify one operator by its type and by the attributes that the compiler set on it.

namespace ascendtool::fusion {

enum class OperatorClass : std::uint8_t {
  kCube,
  kElementwise,
  kQuant,
  kReduce,
  kPool,
  kMovement,
  kOther,
  kExcluded,  ///< It joins no group, and has no name in a patterns file.
};

std::vector<std::string> class_names();
std::optional<OperatorClass> class_by_name(std::string_view name);
/// Looks only at the built-in list of types.
OperatorClass class_of_type(std::string_view type);
/// Returns the built-in list of types, sorted.
std::vector<std::string_view> known_types();

/// Maps an operator type to the class that the user gave it.
using ClassOverrides = std::map<std::string, OperatorClass, std::less<>>;

/// Returns the keys of the attributes that the functions below read.
model::AttributeKeys attribute_keys();
/// Returns the same keys, without the one that only `original_names` reads.
model::AttributeKeys essential_attribute_keys();

/// Returns whether the compiler merged it from several operators. It then has the type of the first one.
bool is_fused(const model::Operator& op);
bool is_on_ai_cpu(const model::Operator& op);
/// Returns whether the compiler folds it into a constant.
bool is_constant(const model::Operator& op, bool has_only_constant_inputs);
/// The operator must not be constant.
OperatorClass classify(const model::Operator& op, const ClassOverrides& overrides);

/// Returns the empty string if the model is not compiled.
std::string_view kernel_name(const model::Operator& op);
/// Returns the passes that matched the operator although it was not fused in the end.
std::vector<std::string_view> failed_passes(const model::Operator& op);
/// Returns the names of the framework's operators that it was made from.
std::span<const std::string> original_names(const model::Operator& op);

}  // namespace ascendtool::fusion
