#pragma once

#include <array>
#include <span>
#include <string_view>

#include "accuracy/compare/modules/result.h"

// Some items of a healthy run hold memory that was never written. The graph page uses these lists too.

namespace ascendtool::compare::modules {

/// The results of these APIs are arbitrary, or no tensors, so they pass whatever they hold.
inline constexpr auto kAlwaysPassing = std::to_array<std::string_view>(
    {"empty", "empty_like", "empty_with_format", "empty_strided", "new_empty", "new_empty_strided", "numpy"});

/// The inputs of these APIs are buffers for their results, so they may hold anything.
inline constexpr auto kBufferApis = std::to_array<std::string_view>(
    {"_reduce_scatter_base", "_all_gather_base", "all_to_all_single", "batch_isend_irecv"});

/// The first argument of these APIs may come from `empty`, and the others may name a device. Their results
/// are judged unless that argument is already off by more than `kMaxCopiedError`.
inline constexpr auto kCopyingApis = std::to_array<std::string_view>({"to", "__setitem__"});
inline constexpr double kMaxCopiedError = 0.1;

bool is_api_among(const Node& node, std::span<const std::string_view> names);

inline bool always_passes(const Node& node) { return is_api_among(node, kAlwaysPassing); }

/// Returns whether the item is an argument that the call is about to overwrite, as the buffer of a `recv` is.
bool is_receiving_buffer(const Node& node, const dump::Item& item);

/// Sets `is_ignored` in the result's pairs. Their tensor files must have been measured.
void mark_ignored_items(Result& result);

}  // namespace ascendtool::compare::modules
