#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// These functions parse the names of dump files.

namespace ascendtool::dump {

/// Returns an operator's name as it appears in a file name.
std::string stem_of(std::string_view operator_name);

/// A device dump is named `type.stem.task[.stream].timestamp[.tasktype.context.thread.device]`.
struct DeviceName {
  std::string_view type;
  std::string_view stem;
  std::uint64_t task = 0;
  std::optional<std::uint64_t> stream;
  std::uint64_t timestamp = 0;
  std::optional<std::uint64_t> ffts_thread;   ///< set only for an FFTS+ task
  std::optional<std::uint64_t> ffts_context;  ///< set only for an FFTS+ task

  /// The device writes such a dump when a kernel crashes. Its stem is a number, and names no operator.
  bool is_exception() const { return type == "exception_info"; }
};
std::optional<DeviceName> parse_device_name(std::string_view file_name);

/// `convert` names a tensor `DUMP.input.0.npy` or `DUMP.output.0.npy`, with more parts for some options.
struct ConvertedName {
  std::string_view dump_name;
  std::string_view role;  ///< "input" or "output", or the kind of a buffer
  std::uint64_t index = 0;
  std::vector<std::string_view> details;  ///< the parts between the index and the extension

  bool is_tensor() const { return role == "input" || role == "output"; }
};
std::optional<ConvertedName> parse_converted_name(std::string_view file_name);

/// An array is named `name.index.timestamp.npy`, or the same with `.pb` or `.quant`.
struct ArrayName {
  std::string_view name;
  std::uint64_t index = 0;
  std::uint64_t timestamp = 0;
};
std::optional<ArrayName> parse_array_name(std::string_view file_name);

/// This is a name from which every `_lxslice<k>` was removed. That mark stands for one shard of an operator
/// that was split by hand.
struct Unsliced {
  std::string name;
  std::vector<std::uint64_t> slices;
};
Unsliced remove_slice_marks(std::string_view name);

/// Returns what follows the last `_sgt_graph_<k>_`. The compiler adds that prefix to an operator that it has
/// split.
std::string_view remove_subgraph_prefix(std::string_view stem);

/// Returns none unless the text is all digits. A number that is too large for the type gives the type's
/// largest value.
std::optional<std::uint64_t> parse_digits(std::string_view text);

/// This is a file of a dump folder, with the name that it would have if the file system allowed such long
/// names.
struct NamedFile {
  std::string file_name;
  std::string real_name;
  bool has_lost_name = false;  ///< true if its name is only digits, and no `mapping.csv` gives the real name
};

/// Looks up the files that are named by digits in the folder's `mapping.csv`. Throws a FileError.
std::vector<NamedFile> with_real_names(const std::string& folder, const std::vector<std::string>& file_names);

}  // namespace ascendtool::dump
