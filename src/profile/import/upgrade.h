#pragma once

#include <optional>
#include <string>

#include "base/io/temporary_folder.h"
#include "base/parallel/job.h"

// A store of version 1 is upgraded from its own rows, because its profile may be gone. However the upgrade
// ends, the store is whole in one version or the other. Every failure is an Error.

namespace ascendtool::profile {

/// Does nothing to a store of today's version. Throws a StoreIsBusy if an import holds an older one.
void upgrade_store(const std::string& store_path, Job& job);

/// Gives a store in today's version. An older store is upgraded if it is the user's own, writable and whole.
/// Otherwise a temporary copy is.
class CurrentStore {
 public:
  CurrentStore(std::string store_path, Job& job);

  const std::string& path() const { return path_; }

 private:
  void upgrade_copy(Job& job);

  std::string path_;
  std::optional<TemporaryFolder> copy_;
};

}  // namespace ascendtool::profile
