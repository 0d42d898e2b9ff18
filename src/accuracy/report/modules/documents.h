#pragma once

#include <string>
#include <vector>

#include "accuracy/report/modules/summary.h"
#include "base/io/output_file.h"
#include "base/report/junit.h"

// These documents are for programs to read. docs/graph.md describes them.

namespace ascendtool::report::modules {

struct WrittenTable {
  std::string csv;   ///< the first part, if the table was split
  std::string xlsx;  ///< empty if none was asked for
};

struct Written {
  std::vector<std::string> files;
  std::vector<WrittenTable> tables;  ///< by result, if tables were written
  std::vector<std::string> warnings;
};

/// Returns how many nodes or rows have each status.
Json counts_json(const Summary& summary);

std::string summary_json(const Run& run, const Written& written);

/// Writes graph.json, which is the summary with every node, one result at a time.
class GraphFile {
 public:
  explicit GraphFile(const std::string& folder) : file_(folder) {}

  void add(const Result& result, Workers& workers);
  /// Returns its path.
  std::string publish(const Run& run, const Written& written);

 private:
  OutputFile file_;
  bool is_empty_ = true;
};

/// Returns a case for each node, or for each row of the table. A gate adds its failures later.
TestSuite test_suite_of(const Result& result);

}  // namespace ascendtool::report::modules
