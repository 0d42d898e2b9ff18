#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ascendtool::dump {

enum class Pass : std::uint8_t { kNone, kForward, kBackward, kGradients };

/// Holds the parts of a node's name, as views into the name. A name has one of these forms:
///
///     Module.PATH.CLASS.forward.CALL
///     Module.PATH.CLASS.parameters_grad[.CALL]
///     FAMILY.NAME.CALL.forward
///
/// Any other name, such as Megatron's `optimizer`, is a module whose path and class are both the whole name.
struct NodeName {
  bool is_api = false;
  Pass pass = Pass::kNone;
  std::string_view stem;        ///< everything before the pass and the call number
  std::string_view path;        ///< empty for an API
  std::string_view class_name;  ///< for an API, the name of the function: "linear"
  std::string_view call;
  std::size_t pass_offset = 0;

  bool is_gradient() const { return pass == Pass::kBackward || pass == Pass::kGradients; }
};

NodeName parse_node_name(std::string_view name);

/// Returns the name with forward and backward exchanged. A name that has neither is returned unchanged.
std::string twin_name(std::string_view name);

std::size_t field_count(std::string_view dotted);
/// Returns an empty text if there are no more than `count` fields.
std::string_view without_last_fields(std::string_view dotted, std::size_t count);
std::string_view last_field(std::string_view dotted);
/// Returns whether `prefix` equals `dotted` or its first fields.
bool starts_with_fields(std::string_view dotted, std::string_view prefix);
/// Puts a dot between the two texts, unless one is empty.
std::string join_fields(std::string_view first, std::string_view second);

}  // namespace ascendtool::dump
