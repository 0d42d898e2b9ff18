#include "profile/sql/read_only_vfs.h"

#include <sqlite3.h>

namespace ascendtool::profile::sql {
namespace {

sqlite3_vfs* lockless_vfs() { return sqlite3_vfs_find("unix-none"); }

/// SQLite would open a log for writing, and as root it would also change the log's owner. It does neither to
/// a database, so the log is opened as one. A file without a name is a temporary one in $TMPDIR.
int open_for_reading(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* used_flags) {
  if (name != nullptr) flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_MAIN_DB;
  return lockless_vfs()->xOpen(lockless_vfs(), name, file, flags, used_flags);
}

int delete_nothing(sqlite3_vfs* /*vfs*/, const char* /*name*/, int /*syncs_folder*/) { return SQLITE_OK; }

const char* register_read_only_vfs() {
  static sqlite3_vfs vfs = *lockless_vfs();
  vfs.zName = "ascendtool-read-only";
  vfs.xOpen = open_for_reading;
  vfs.xDelete = delete_nothing;
  sqlite3_vfs_register(&vfs, 0);
  return vfs.zName;
}

}  // namespace

const char* read_only_vfs() {
  static const char* const kName = register_read_only_vfs();
  return kName;
}

}  // namespace ascendtool::profile::sql
