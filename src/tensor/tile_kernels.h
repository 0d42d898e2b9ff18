#pragma once

#include <cstddef>
#include <string_view>

#include "tensor/element_type.h"
#include "tensor/nest.h"

// These SIMD functions turn stored bytes into tiles. Each runs on the best SIMD target of this CPU.

namespace ascendtool {

/// Copies each element of the nest from side 0, which starts at `source`, to side 1, which starts at
/// `destination`. It is fastest if the last loop has stride 1 on side 1. Elements have 1, 2, 4 or 8 bytes,
/// and need no alignment.
void copy_nest(const Nest& nest, std::size_t element_bytes, const std::byte* source, std::byte* destination);

/// Decodes contiguous, aligned values of a type whose `read_as` is itself. Decoding to float requires
/// `exact_in_float`.
void decode(ElementType type, const std::byte* values, std::size_t count, float* out);
void decode(ElementType type, const std::byte* values, std::size_t count, double* out);

/// Returns a name such as "AVX2" or "NEON".
std::string_view simd_target_name();

}  // namespace ascendtool
