#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/convert/sources.h"
#include "accuracy/dump/formats/op_debug.h"
#include "accuracy/metrics/value_summary.h"
#include "base/parallel/job.h"
#include "fusion/facts.h"

namespace ascendtool::convert {

struct TensorDescription {
  std::string name;  ///< "output:0", its name in a container, or "tensor" for the only tensor of a file
  std::string type;
  std::optional<Format> layout;
  Shape shape;
  Shape original_shape;
  /// The summary excludes padding unless `may_count_padding` is set. If it is missing, `skip_reason` says
  /// why.
  std::optional<metrics::ValueSummary> values;
  bool may_count_padding = false;
  std::string skip_reason;
};

struct FileDescription {
  std::string path;
  std::string_view kind;      ///< the name of its format, or "model"
  std::string operator_name;  ///< from the header, or else from the file's name; may be empty
  std::string operator_type;
  bool is_exception = false;  ///< the device wrote it when a kernel crashed
  std::vector<TensorDescription> tensors;
  std::vector<std::uint64_t> buffer_sizes;
  std::vector<std::uint64_t> workspace_sizes;
  std::vector<dump::OpDebugRecord> overflow_records;  ///< An OpDebug dump has these instead of tensors.
  std::vector<FileError> damage;                      ///< the errors of individual tensors
  std::optional<fusion::ModelFacts> model;            ///< A model has only this.
};

struct Inspection {
  std::vector<FileDescription> files;
  std::vector<FileError> unreadable;  ///< the errors of whole files and of individual tensors
};

/// Recognises the format by the file's content. Throws a FileError if the whole file is unreadable.
FileDescription describe_file(const Source& source, const dump::ReadOptions& options, Workers& workers);

/// `paths` are files, and folders to search at any depth. Throws an Error if no file can be read.
Inspection inspect_files(const std::vector<std::string>& paths, const dump::ReadOptions& options, Job& job);

}  // namespace ascendtool::convert
