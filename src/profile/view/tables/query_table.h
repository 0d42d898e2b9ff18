#pragma once

#include <atomic>
#include <string>

#include "base/error.h"
#include "profile/view/tables/result_table.h"

namespace ascendtool::profile::view {

inline constexpr std::size_t kMostQueryRows = 1'000'000;

/// The query is wrong, or was cancelled.
class QueryError : public Error {
 public:
  using Error::Error;
};

/// The first rows of what `profile-query` would print. It starts again if the store is written to meanwhile.
ResultTable query_table(const std::string& store_path, const std::string& text,
                        const std::atomic<bool>& is_cancelled);

}  // namespace ascendtool::profile::view
