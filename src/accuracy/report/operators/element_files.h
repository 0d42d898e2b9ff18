#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "accuracy/compare/operators/element_listing.h"
#include "accuracy/mapping/operators/row.h"
#include "base/parallel/job.h"

namespace ascendtool::report::operators {

inline constexpr std::int64_t kMaxLinesPerFile = 1'000'000;

struct ElementFileOptions {
  bool lists_every_element = true;
  std::int64_t lines_per_file = kMaxLinesPerFile;
};

/// Writes the files of -op, in place of any that an earlier run wrote for this tensor. Returns their paths.
std::vector<std::string> write_element_files(const mapping::Row& row,
                                             const compare::operators::ElementListing& listing,
                                             const ElementFileOptions& options, const std::string& folder,
                                             Job& job);

/// Returns the error with six decimals, or `-` if it is not finite.
std::string error_text(double error);

}  // namespace ascendtool::report::operators
