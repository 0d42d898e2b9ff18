#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "accuracy/dump/file_names.h"
#include "accuracy/dump/formats/device_dump.h"
#include "accuracy/dump/formats/format_table.h"

namespace ascendtool::dump {

struct ReadOptions {
  DumpVersion version = DumpVersion::kTwo;
  /// If this is set, each shard of a manually sharded operator counts as a separate operator.
  bool keep_slices = false;
  /// This is the type of the values whose files give none.
  std::optional<ElementType> type;
};

/// A file that `convert` wrote for one tensor of a dump.
struct ConvertedTensor {
  std::string dump_path;  ///< where the dump would be, if it lay beside the file
  std::string path;
  std::string real_name;
};

/// Describes the latest dump of one operator.
struct DumpEntry {
  std::string stem;
  std::string type;
  std::uint64_t timestamp = 0;
  /// This holds one file, or the files of all shards in order.
  std::vector<std::string> paths;
  bool may_be_sharded = false;
  /// These are the operator's other files, the oldest first. They are not listed for shards.
  std::vector<std::string> earlier_paths;
  /// If the folder has only what `convert` made of the dumps, these files stand in for the paths above.
  std::vector<ConvertedTensor> converted;

  /// Returns the files that are read first.
  std::vector<std::string> main_files() const;
};

/// One output of an operator, which a script on the host wrote as golden data.
struct ArrayEntry {
  std::string path;
  std::uint64_t timestamp = 0;
  const FileFormat* format = nullptr;
};

/// Indexes the files directly in one folder by operator. It opens no dump.
class DumpFolder {
 public:
  /// Throws a FileError if the folder cannot be listed, or holds both device dumps and host arrays.
  DumpFolder(std::string path, const ReadOptions& options);

  const std::string& path() const { return path_; }
  const ReadOptions& options() const { return options_; }
  /// Returns the names of all files, sorted.
  const std::vector<std::string>& file_names() const { return file_names_; }

  /// Returns the files whose names are only digits and are missing from `mapping.csv`.
  const std::vector<std::string>& nameless_files() const { return nameless_files_; }

  /// Returns whether the folder has device dumps, or no other tensors than those that `convert` made of some.
  bool has_dumps() const { return !dumps_.empty(); }
  bool has_arrays() const { return !bare_arrays_.empty() || !numbered_arrays_.empty(); }

  /// Returns the dumps in order of their timestamps.
  std::span<const DumpEntry> dumps() const { return dumps_; }
  /// Returns null if the operator has no dump.
  const DumpEntry* find_dump(std::string_view operator_name) const;
  /// Tries each file name that golden scripts use. Returns null if there is no such array.
  const ArrayEntry* find_array(std::string_view operator_name, std::int64_t output) const;

 private:
  void index_dumps(std::span<const NamedFile> files);
  void index_converted(std::span<const NamedFile> files);
  void index_array(const NamedFile& file);
  const ArrayEntry* find_array_by_stem(const std::string& stem, std::int64_t output) const;

  std::string path_;
  ReadOptions options_;
  std::vector<std::string> file_names_;
  std::vector<std::string> nameless_files_;
  std::vector<DumpEntry> dumps_;
  std::unordered_map<std::string, std::size_t> dump_by_stem_;
  std::unordered_map<std::string, ArrayEntry> numbered_arrays_;  // The key is "stem.index".
  std::unordered_map<std::string, ArrayEntry> bare_arrays_;
};

}  // namespace ascendtool::dump
