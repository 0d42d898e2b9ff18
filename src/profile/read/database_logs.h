#pragma once

#include <optional>
#include <string>

#include "profile/model/capture.h"

// SQLite keeps a part of a database in a log beside it. A `-wal` file has committed changes that the database
// does not have yet. A `-journal` file has the old pages of a change that did not end. The formats are at
// https://www.sqlite.org/fileformat2.html.

namespace ascendtool::profile {

/// These two return the path of the log, or std::nullopt if it is missing or empty.
std::optional<std::string> wal_of(const std::string& database);
std::optional<std::string> journal_of(const std::string& database);

/// Throws a FileError if the journal shows that the database holds half of a change.
void refuse_unfinished_change(const std::string& database);

/// SQLite reads a `-wal` file up to its last whole commit, and ignores the rest in silence. This returns a
/// warning if there is such a rest.
std::optional<Warning> check_wal(const std::string& database);

}  // namespace ascendtool::profile
