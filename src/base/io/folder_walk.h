#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/io/folder.h"

namespace ascendtool {

/// Visits folders at any depth, each once, however many links and walks lead to it.
class FolderWalk {
 public:
  /// Returns whether to go on into the folders of the listing.
  using Visitor = std::function<bool(const std::string& path, const FolderListing& listing)>;

  /// A FileError from a folder below the top, or from its visit, is added to `unreadable`.
  explicit FolderWalk(std::vector<FileError>& unreadable) : unreadable_(unreadable) {}

  /// A folder comes before those in it: first the real ones in numeric order, then the linked ones.
  /// Throws a FileError for `top` itself.
  void walk(const std::string& top, const Visitor& visit);

 private:
  std::vector<FileError>& unreadable_;
  std::set<std::string> visited_;
};

}  // namespace ascendtool
