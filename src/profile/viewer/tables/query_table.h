#pragma once

#include <functional>
#include <string>

#include "base/error.h"
#include "profile/viewer/tables/result_table.h"

namespace ascendtool::profile::view {

/// A million rows of call stacks would take gigabytes.
inline constexpr std::size_t kMostQueryBytes = std::size_t{1} << 29;

/// The query is wrong, or was cancelled.
class QueryError : public Error {
 public:
  using Error::Error;
};

/// The first rows of what `profile-query` would print. It starts again if the store is written to meanwhile.
ResultTable query_table(const std::string& store_path, const std::string& text,
                        const std::function<bool()>& is_cancelled, std::size_t most_bytes = kMostQueryBytes);

}  // namespace ascendtool::profile::view
