#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "ascendtool/error.h"

namespace ascendtool {

/// This error means that a file cannot be read or written. A run catches it, so that a damaged file loses
/// only its own results.
class FileError : public Error {
 public:
  FileError(std::string path, std::string cause)
      : Error(path + ": " + cause), path_(std::move(path)), cause_(std::move(cause)) {}

  const std::string& path() const { return path_; }
  const std::string& cause() const { return cause_; }

 private:
  std::string path_;
  std::string cause_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_file(const std::string& path, fmt::format_string<Args...> cause, Args&&... args) {
  throw FileError(path, fmt::format(cause, std::forward<Args>(args)...));
}

/// Throws an Error that has `outcome` and the first few causes. If there is only one cause, the Error has
/// only that cause.
[[noreturn]] void fail_with_causes(std::string_view outcome, std::span<const FileError> causes);

/// Returns the system's message for an errno value. Unlike strerror, it is safe on any thread.
inline std::string system_message(int error_number) { return std::generic_category().message(error_number); }

}  // namespace ascendtool
