#pragma once

namespace ascendtool::profile::sql {

/// Returns the name of an SQLite file system that opens a database and its logs only for reading. It takes no
/// locks, and neither creates nor deletes a file beside the database.
const char* read_only_vfs();

}  // namespace ascendtool::profile::sql
