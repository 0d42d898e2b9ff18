#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ascendtool::profile {

/// Builds a flat JSON object. It is fast enough to make one for each of millions of rows.
class JsonBuilder {
 public:
  // These leave out a value that is absent or empty.
  void add(std::string_view key, std::optional<std::int64_t> number);
  void add_text(std::string_view key, std::string_view text);
  /// Adds a CSV cell as a number if it is one, and otherwise as text.
  void add_number_or_text(std::string_view key, std::string_view text);
  void add_json(std::string_view key, std::string_view json);

  bool empty() const { return text_.empty(); }
  /// Returns the object, and leaves the builder empty.
  std::string finish();

 private:
  void append_string(std::string_view text);

  std::string text_;
};

}  // namespace ascendtool::profile
