#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ascendtool::dump {

enum class Pass : std::uint8_t { kNone, kForward, kBackward, kGradients };

/// The parts of a name, which point into it:
///
///     Module.PATH.CLASS.forward.CALL      Module.PATH.CLASS.parameters_grad[.CALL] FAMILY.NAME.CALL.forward
///
/// A name of none of these forms, such as Megatron's `optimizer`, is a module whose path and class are all of
/// it.
struct NodeName {
  bool is_api = false;
  Pass pass = Pass::kNone;
  std::string_view stem;        ///< all that is before the pass and the call
  std::string_view path;        ///< empty for an API
  std::string_view class_name;  ///< for an API its function: "linear"
  std::string_view call;
  std::size_t pass_offset = 0;

  bool is_gradient() const { return pass == Pass::kBackward || pass == Pass::kGradients; }
};

NodeName parse_node_name(std::string_view name);

/// The name with forward and backward exchanged; unchanged if it has neither.
std::string twin_name(std::string_view name);

std::size_t field_count(std::string_view dotted);
/// Empty if there are no more than `count`.
std::string_view without_last_fields(std::string_view dotted, std::size_t count);
std::string_view last_field(std::string_view dotted);
/// Whether `prefix` is `dotted` or its first fields.
bool starts_with_fields(std::string_view dotted, std::string_view prefix);
/// With a dot between them, unless one is empty.
std::string join_fields(std::string_view first, std::string_view second);

}  // namespace ascendtool::dump
