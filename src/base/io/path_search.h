#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/io/folder.h"

// These searches find what a user probably meant by a path that is a few levels too high or too low. They
// are for hints in messages only: they skip hidden names and unreadable folders, and enter at most 200
// folders on each level. A `depth` of 1 means the entries of the folder itself.

namespace ascendtool {

using NameTest = std::function<bool(const std::string& file_name)>;
using FolderTest = std::function<bool(const std::string& path)>;

/// Returns an empty listing if `path` is not a readable folder.
FolderListing list_if_readable(const std::string& path);

/// Returns the paths of all wanted files, with the nearest first.
std::vector<std::string> files_below(const std::string& folder, int depth, const NameTest& is_wanted);

/// Returns the paths of all wanted folders, with the nearest first. It does not search inside them.
std::vector<std::string> folders_below(const std::string& folder, int depth, const FolderTest& is_wanted);

/// Returns the `files_below` the parent of `path`, or else those below its grandparent.
std::vector<std::string> files_above(const std::string& path, int depth, const NameTest& is_wanted);

/// Returns the nearest wanted folder that contains `path`, at most `levels` up.
std::optional<std::string> folder_above(std::string path, int levels, const FolderTest& is_wanted);

/// Returns the wanted files of the first level that has any. It tries the folder, the three levels below it,
/// and then its parent.
std::vector<std::string> files_near(const std::string& folder, const NameTest& is_wanted);

}  // namespace ascendtool
