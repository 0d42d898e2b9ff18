#pragma once

#include <functional>
#include <string>

#include "base/error.h"
#include "profile/viewer/tables/result_table.h"

namespace ascendtool::profile::viewer {

/// Without this limit, a million rows of call stacks would take gigabytes.
inline constexpr std::size_t kMaxQueryBytes = std::size_t{1} << 29;

/// The query is wrong, or was cancelled.
class QueryError : public Error {
 public:
  using Error::Error;
};

/// Returns the first rows that `profile-query` would print. The query restarts if a writer needs the store.
ResultTable query_table(const std::string& store_path, const std::string& text,
                        const std::function<bool()>& is_cancelled, std::size_t max_bytes = kMaxQueryBytes);

}  // namespace ascendtool::profile::viewer
