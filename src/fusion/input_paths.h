#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/parallel/job.h"

// From the paths that a user gives to the files that are meant. A FileError from here says what is there, and
// what to pass instead.

namespace ascendtool::fusion {

/// MindStudio Advisor takes the folder that holds the model, so its users may well pass that.
void refuse_folder_as_model(const std::string& path);
void refuse_folder_as_patterns(const std::string& path);

/// A file is taken as it is. Of a folder, every `op_summary*.csv` at any depth, or else
/// `kernel_details*.csv`.
std::vector<std::string> find_kernel_tables(const std::string& path, std::vector<FileError>& unreadable,
                                            Job& job);
/// For a path that gave no table: "; pass X", if there is one in the folders around it, and else nothing.
std::string suggest_kernel_table(const std::string& path);

}  // namespace ascendtool::fusion
