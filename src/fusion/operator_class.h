#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/reading.h"

// What one operator is, going by its type and by what the compiler noted on it.

namespace ascendtool::fusion {

enum class OperatorClass : std::uint8_t {
  kCube,
  kElementwise,
  kQuant,
  kReduce,
  kPool,
  kMovement,
  kOther,
  kExcluded,  ///< joins no group; has no name
};

std::vector<std::string> class_names();
std::optional<OperatorClass> class_by_name(std::string_view name);
/// By our list of types alone.
OperatorClass class_of_type(std::string_view type);
/// The types of that list.
std::vector<std::string_view> known_types();

/// A user's classes, by type.
using ClassOverrides = std::map<std::string, OperatorClass, std::less<>>;

/// Those that the functions below read.
model::AttributeKeys attribute_keys();
/// Those of all but `original_names`.
model::AttributeKeys essential_attribute_keys();

/// Merged by the compiler from several operators. It bears the type of the first.
bool is_fused(const model::Operator& op);
bool is_on_ai_cpu(const model::Operator& op);
/// Whether the compiler folds it.
bool is_constant(const model::Operator& op, bool has_only_constant_inputs);
/// For an operator that is not constant.
OperatorClass classify(const model::Operator& op, const ClassOverrides& overrides);

/// Empty before compilation.
std::string_view kernel_name(const model::Operator& op);
/// The passes that matched an operator which is not fused.
std::vector<std::string_view> failed_passes(const model::Operator& op);
/// The framework's operators that went into it.
std::span<const std::string> original_names(const model::Operator& op);

}  // namespace ascendtool::fusion
