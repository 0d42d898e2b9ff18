#pragma once

#include <cstdint>
#include <string>
#include <vector>

// ATC writes `fusion_result.json` beside a model. It counts how often each pass of the compiler matched a
// pattern, and how often it then fused it.

namespace ascendtool::fusion {

struct PassCount {
  std::string graph;
  std::string name;
  bool is_buffer_fusion = false;  ///< Otherwise the pass rewrites the graph.
  std::int64_t matched = 0;
  std::int64_t applied = 0;

  std::int64_t missed() const { return matched - applied; }
};

struct PassRecord {
  std::string path;
  std::size_t graphs = 0;
  std::vector<PassCount> passes;  ///< The most missed comes first.
};

/// Judges by the file's name, or by its start. Throws a FileError.
bool is_pass_record(const std::string& path);

/// Throws a FileError.
PassRecord read_pass_record(const std::string& path);

}  // namespace ascendtool::fusion
