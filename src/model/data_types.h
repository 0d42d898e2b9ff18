#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/model.h"

namespace ascendtool::model {

/// For a number of GE's protobuf, which are not those of the ACL API. "DT_77" if it is unknown.
std::string ge_type_name(std::int64_t number);
/// GE's name for an `elem_type` of ONNX.
std::string onnx_type_name(std::int64_t number);

bool is_dynamic(const TensorDescription& tensor);

/// None if the shape is unknown or dynamic, or the count does not fit.
std::optional<std::uint64_t> element_count(const TensorDescription& tensor);
/// Without alignment. None also if the type has no fixed width.
std::optional<std::uint64_t> byte_count(const TensorDescription& tensor);

/// "float16 [1,4,20,20,16] NC1HWC0", without the parts that are unknown.
std::string describe(const TensorDescription& tensor);

}  // namespace ascendtool::model
