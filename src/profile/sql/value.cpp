#include "profile/sql/value.h"

#include <fmt/core.h>

namespace ascendtool::profile::sql {

std::string printed(const Value& value) {
  if (const auto* const number = std::get_if<std::int64_t>(&value)) return std::to_string(*number);
  if (const auto* const real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  const auto* const blob = std::get_if<Blob>(&value);
  if (blob == nullptr) return std::string(text_in(value));
  std::string digits;
  for (const char byte : blob->bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

}  // namespace ascendtool::profile::sql
