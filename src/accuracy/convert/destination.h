#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "accuracy/convert/sources.h"
#include "accuracy/dump/output_folder.h"
#include "base/io/audience.h"
#include "base/io/output_file.h"

namespace ascendtool::convert {

/// Manages the folder of converted files, and never replaces an input there. The folder is created with its
/// first file. Each file is no more open than its dump, and the lists and a new folder no more than any dump.
class Destination {
 public:
  /// Throws a FileError if an input takes its name from this folder's `mapping.csv`, which we would rewrite.
  Destination(const std::string& folder, std::span<const Source> inputs);

  /// Returns the file's path. Any thread may call this. Throws a FileError, which names `source` unless the
  /// folder is at fault.
  std::string write(const Source& source, const std::string& name,
                    const std::function<void(OutputFile&)>& fill);

  /// Removes the failure list of an earlier run, so that nobody takes it for this run's.
  void remove_earlier_failure_list();
  /// Writes `mapping.csv` if a name was too long, and the list of failures if there are any. Returns the
  /// paths written.
  std::vector<std::string> write_lists(std::span<const std::string> failure_lines);

 private:
  bool holds_input(std::string_view name) const;
  void claim_name(const Source& source, const std::string& name);

  OutputFolder folder_;
  std::set<std::string> inputs_;               // The paths have their links resolved.
  std::map<std::string, Audience> audiences_;  // by the path of the source
  Audience audience_of_all_;
  std::mutex mutex_;
  std::set<std::string> names_written_;
};

}  // namespace ascendtool::convert
