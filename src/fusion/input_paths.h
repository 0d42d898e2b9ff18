#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/parallel/job.h"

// These functions check the user's paths and find the files that are meant. Their FileErrors say what is at
// the path, and what to pass instead.

namespace ascendtool::fusion {

/// MindStudio Advisor takes the folder that holds the model, so its users are likely to pass a folder.
void refuse_folder_as_model(const std::string& path);
/// Does the same only if the folder has models.
void refuse_folder_of_models(const std::string& path);
void refuse_folder_as_patterns(const std::string& path);

/// Returns `path` if it is a file. For a folder, returns every `op_summary*.csv` at any depth, or if there is
/// none, every `kernel_details*.csv`.
std::vector<std::string> find_kernel_tables(const std::string& path, std::vector<FileError>& unreadable,
                                            Job& job);
/// Returns "; pass X" if a folder near `path` has a kernel table, and else the empty string.
std::string suggest_kernel_table(const std::string& path);

}  // namespace ascendtool::fusion
