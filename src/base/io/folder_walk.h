#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/io/folder.h"

namespace ascendtool {

/// Visits folders at any depth. Each is visited once, even if several links or walks lead to it.
class FolderWalk {
 public:
  /// Returns whether to descend into the folders of the listing.
  using Visitor = std::function<bool(const std::string& path, const FolderListing& listing)>;

  /// A FileError from a folder below the top, or from its visit, is added to `unreadable`.
  explicit FolderWalk(std::vector<FileError>& unreadable) : unreadable_(unreadable) {}

  /// Visits a folder, then its sub-folders in natural order, and then its links to folders.
  /// Throws a FileError if `top` itself cannot be read.
  void walk(const std::string& top, const Visitor& visit);

 private:
  std::vector<FileError>& unreadable_;
  std::set<std::string> visited_;
};

}  // namespace ascendtool
