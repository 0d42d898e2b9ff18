#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/convert/relayout.h"
#include "accuracy/dump/dump_folder.h"
#include "base/error.h"
#include "base/parallel/job.h"

namespace ascendtool::convert {

enum class FileType : std::uint8_t {
  kNpy,
  kRaw,
  kNpyNamedByLayout,  ///< msaccucmp's `msnpy`
  kTorch,
};

struct TensorChoice {
  std::string role;  ///< "input" or "output"
  std::size_t index = 0;
};

struct ConvertRequest {
  std::vector<std::string> paths;  ///< dumps, containers of tensors, and folders of them
  std::string output_folder = ".";
  dump::ReadOptions reading;
  FileType type = FileType::kNpy;
  /// If this is set, buffers and workspaces are not written.
  std::optional<LayoutChange> layout;
  std::optional<TensorChoice> only;
  bool keeps_earlier_failure_list = false;
  std::string plugin_folder;
  double plugin_timeout_seconds = plugin::kDefaultTimeoutSeconds;
};

struct ConvertedFile {
  std::string path;
  std::vector<std::string> written;
  std::vector<std::string> failed_tensors;  ///< such as "output:1"
  std::vector<FileError> errors;            ///< one for each failed tensor, or one for the whole file
  std::vector<std::string> warnings;
};

struct Conversion {
  std::vector<ConvertedFile> dumps;
  std::vector<std::string> lists;  ///< the paths of the failure list and `mapping.csv`, if written

  std::vector<std::string> written() const;
  std::vector<FileError> errors() const;
  /// Returns the number of dumps that were converted without any error.
  std::size_t complete_count() const;
};

/// Writes the files itself, because tensors are streamed. Throws an Error if the output folder cannot be
/// written, or if nothing could be converted. In the second case, nothing is written.
Conversion convert_dumps(const ConvertRequest& request, Job& job);

}  // namespace ascendtool::convert
