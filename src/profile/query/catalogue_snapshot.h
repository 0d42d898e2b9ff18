#pragma once

#include <memory>

#include "base/io/file.h"
#include "profile/store/store.h"

namespace ascendtool::profile {

/// While it lives, the store's connection sees one state of the store, and still no writer has to wait for
/// it, however long a query runs or its reader pauses.
///
/// SQLite lets nobody commit while a query reads the file. Its write-ahead log would allow that, but works
/// neither on network nor on read-only file systems. So a thread copies the catalogue to a temporary file,
/// lets SQLite go on reading the same bytes from there, and releases the lock. A quick query ends before
/// that.
class CatalogueSnapshot {
 public:
  /// The store must outlive this object, and its catalogue must not be used afterwards. Throws a FileError.
  explicit CatalogueSnapshot(Store& store);
  ~CatalogueSnapshot();

 private:
  class RedirectedFile;

  Descriptor rank_files_lock_;
  std::unique_ptr<RedirectedFile> file_;
};

}  // namespace ascendtool::profile
