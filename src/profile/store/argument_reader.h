#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/sql/database.h"

namespace ascendtool::profile {

/// Reads the arguments of slices from a rank's file. Throws an Error if the file is damaged.
class ArgumentReader {
 public:
  explicit ArgumentReader(sql::Database& database) : database_(database) {}

  /// Returns JSON, which is valid until the next call. The number 0 has none.
  std::optional<std::string_view> find(std::int64_t number);

 private:
  struct Block {
    std::string bytes;
    std::vector<std::string_view> texts;
    std::uint64_t last_use = 0;
  };

  void load(std::int64_t number);

  sql::Database& database_;
  std::map<std::int64_t, Block, std::greater<>> blocks_;  // by first number
  std::uint64_t uses_ = 0;
};

}  // namespace ascendtool::profile
