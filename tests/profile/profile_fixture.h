#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "support/process.h"

namespace ascendtool::test {

using Rows = std::vector<std::string>;

/// Returns the rows of a query over a store, with `|` between the cells and `-` for null.
Rows rows_of(const std::string& store_path, const std::string& query);

/// Checks that `actual` is the JSON text `expected`, except that its objects may have more members.
testing::AssertionResult has(const nlohmann::json& actual, std::string_view expected);

/// Returns a trace with one slice.
std::string trace_of(std::string_view name);

class ProfileTest : public testing::Test {
 protected:
  /// Returns the exit status.
  int run(std::string_view line);
  /// Returns the document of `profile-import ARGUMENTS -o store --replace --json`, which must end with
  /// `status`.
  nlohmann::json imported(std::string_view arguments = "in", int status = 0);
  Rows rows(const std::string& query) const { return rows_of(scratch.path("store"), query); }

  /// Writes a file of the PyTorch profile in/NAME_ascend_pt.
  std::string write_output(std::string_view name, std::string_view file, std::string_view content) const;
  /// Records which rank that profile belongs to.
  void name_rank(std::string_view name, int rank) const;
  /// Writes a profile with every text file to FOLDER/rRANK_ascend_pt. Its steps 1 and 2 take 100 us each and
  /// its MatMul kernels 50 us in all, plus `extra_us` for each step.
  void write_rank(int rank, std::string_view folder = "in", int extra_us = 0) const;
  /// Runs SQL on a database, which is made if it is missing.
  void write_database(std::string_view name, const std::string& statements) const;

  Scratch scratch;
  Finished last;
};

}  // namespace ascendtool::test
