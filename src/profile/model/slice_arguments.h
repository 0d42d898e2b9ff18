#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::profile {

/// Gives access to the members of a slice's arguments. It points into the JSON that it was given.
class SliceArguments {
 public:
  /// The import checks only that the brackets of arguments match. Members behind an error are left out.
  void parse(std::string_view json);

  /// Returns the value as it was written, or the empty string if there is none.
  std::string_view json(std::string_view key) const;
  /// Returns a string without its quotes. Its escapes stay.
  std::string_view text(std::string_view key) const;
  std::optional<std::int64_t> integer(std::string_view key) const;

 private:
  struct Member {
    std::string_view key;
    std::string_view json;
  };

  std::vector<Member> members_;
};

}  // namespace ascendtool::profile
