#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// For the message about a path that is a level too high or too low: what lies there, and what to pass. Each
// hint starts with "; ", to follow a cause.

namespace ascendtool::dump {

using NameTest = std::function<bool(const std::string& file_name)>;

/// The wanted files of the first level that has any: the folder, the few levels below it, or its parent. The
/// search is bounded, and passes over what it may not read.
std::vector<std::string> files_near(const std::string& folder, const NameTest& is_wanted);

/// "; it has a/, b and c". Throws a FileError if `folder` cannot be listed.
std::string describe_contents(const std::string& folder);

/// "-g a or -g b": the first few distinct paths.
std::string choices_for(std::string_view option, std::span<const std::string> paths);

/// The contents of `folder`, and "; did you mean -g FOLDER?" if one near it holds wanted files.
std::string suggest_folder(std::string_view option, const std::string& folder, const NameTest& is_wanted);

/// "; did you mean -f FILE?" for the wanted files near `folder`, or else its contents.
std::string suggest_file(std::string_view option, const std::string& folder, const NameTest& is_wanted);

/// For an option that takes a file: throws a FileError with `suggest_file` if `path` is a folder.
void refuse_folder(std::string_view option, const std::string& path, const NameTest& is_wanted);

}  // namespace ascendtool::dump
