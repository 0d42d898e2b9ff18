#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the names of dump files say.

namespace ascendtool::dump {

/// An operator's name as it appears in a file name.
std::string stem_of(std::string_view operator_name);

/// `type.stem.task[.stream].timestamp[.tasktype.context.thread.device]`
struct DeviceName {
  std::string_view type;
  std::string_view stem;
  std::uint64_t task = 0;
  std::optional<std::uint64_t> stream;
  std::uint64_t timestamp = 0;
  std::optional<std::uint64_t> ffts_thread;   ///< set for an FFTS+ task alone
  std::optional<std::uint64_t> ffts_context;  ///< likewise
};
std::optional<DeviceName> parse_device_name(std::string_view file_name);

/// `name.index.timestamp.npy`, or the same with `.pb` or `.quant`.
struct ArrayName {
  std::string_view name;
  std::uint64_t index = 0;
  std::uint64_t timestamp = 0;
};
std::optional<ArrayName> parse_array_name(std::string_view file_name);

/// A name without its every `_lxslice<k>`, which marks a shard of an operator that was cut by hand.
struct Unsliced {
  std::string name;
  std::vector<std::uint64_t> slices;
};
Unsliced remove_slice_marks(std::string_view name);

/// What follows the last `_sgt_graph_<k>_`, with which the compiler prefixes an operator that it has cut.
std::string_view remove_subgraph_prefix(std::string_view stem);

/// Nothing unless the text is all digits. A number too large for the type counts as its largest.
std::optional<std::uint64_t> parse_digits(std::string_view text);

/// A file of a dump folder, and the name that it would have if the file system allowed names so long.
struct NamedFile {
  std::string file_name;
  std::string real_name;
  bool has_lost_name = false;  ///< digits stand in for its name, and no `mapping.csv` says for which
};

/// Looks up the files that are named by digits in the folder's `mapping.csv`. Throws a FileError.
std::vector<NamedFile> with_real_names(const std::string& folder, const std::vector<std::string>& file_names);

}  // namespace ascendtool::dump
