#pragma once

#include <span>
#include <string>
#include <vector>

#include "accuracy/report/modules/summary.h"
#include "base/io/output_file.h"
#include "base/report/junit.h"

// The documents for programs. docs/graph.md describes them.

namespace ascendtool::report::modules {

struct WrittenTable {
  std::string csv;   ///< the first, if it has been split
  std::string xlsx;  ///< empty if none was asked for
};

struct Written {
  std::vector<std::string> files;
  std::vector<WrittenTable> tables;  ///< by result, if tables were written
  std::vector<std::string> warnings;
};

std::string summary_json(const Run& run, const Written& written);

/// graph.json: the summary with every node, written a result at a time.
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

/// A case for each node, or in the table for each row, before any gate has failed it.
TestSuite test_suite_of(const Result& result);

}  // namespace ascendtool::report::modules
