#pragma once

#include <string>
#include <string_view>

namespace ascendtool {

/// Changes only ASCII letters, whatever the locale.
inline char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_letter(c);
  return lower;
}

}  // namespace ascendtool
