#pragma once

#include <cstdint>
#include <string>
#include <vector>

// OpDebug dumps, to be given to `Scratch::write`.

namespace ascendtool::test {

std::string op_debug_dump(const std::string& record);

/// The old layout, in which only the AI Core reports. Its model is 1, `pc_start` 0xABC and `block_idx` 7.
std::string old_overflow_record(std::uint64_t task, std::uint64_t stream, std::uint64_t status);

/// The new layout. `words` are the unit's fields: model, stream, task, task type, and its own.
std::string new_overflow_record(std::uint32_t version, std::uint32_t unit,
                                const std::vector<std::uint64_t>& words);

}  // namespace ascendtool::test
