#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/io/path_search.h"

// These hints are for a path that is a level too high or too low. They say what is there, and what to pass
// instead. Each starts with "; ", so that it can follow the cause in a message.

namespace ascendtool::dump {

/// Returns a text such as "; it has a/, b and c". Throws a FileError if `folder` cannot be listed.
std::string describe_contents(const std::string& folder);

/// Returns a text such as "-g a or -g b" for the first few distinct paths.
std::string choices_for(std::string_view option, std::span<const std::string> paths);

/// Describes the contents of `folder`. Adds "; did you mean -g FOLDER?" if a folder near it has wanted files.
std::string suggest_folder(std::string_view option, const std::string& folder, const NameTest& is_wanted);

/// Returns "; did you mean -f FILE?" if there are wanted files near `folder`, and else describes its
/// contents.
std::string suggest_file(std::string_view option, const std::string& folder, const NameTest& is_wanted);

/// Checks an option that takes a file. If `path` is a folder, throws a FileError that suggests a file.
void refuse_folder(std::string_view option, const std::string& path, const NameTest& is_wanted);

}  // namespace ascendtool::dump
