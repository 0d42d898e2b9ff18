#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/model.h"

namespace ascendtool::model {

/// Returns the name for a type number of GE's protobuf. The ACL API uses different numbers. An unknown number
/// gives a name such as "DT_77".
std::string ge_type_name(std::int64_t number);
/// Returns GE's name for an `elem_type` of ONNX.
std::string onnx_type_name(std::int64_t number);

bool is_dynamic(const TensorDescription& tensor);

/// Returns none if the shape is unknown or dynamic, or if the count overflows.
std::optional<std::uint64_t> element_count(const TensorDescription& tensor);
/// Returns the size without padding for alignment. Returns none if there is no element count, or if the type
/// has no fixed width.
std::optional<std::uint64_t> byte_count(const TensorDescription& tensor);

/// Returns a text such as "float16 [1,4,20,20,16] NC1HWC0", without the parts that are unknown.
std::string describe(const TensorDescription& tensor);

}  // namespace ascendtool::model
