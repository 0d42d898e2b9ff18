#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "accuracy/dump/dump_file.h"
#include "accuracy/dump/file_names.h"

namespace ascendtool::dump {

struct ReadOptions {
  DumpVersion version = DumpVersion::kTwo;
  /// Takes the shards of an operator that was cut by hand as operators of their own.
  bool keep_slices = false;
};

/// The latest dump of one operator.
struct DumpEntry {
  std::string stem;
  std::string type;
  std::uint64_t timestamp = 0;
  /// One file, or the shards in their order.
  std::vector<std::string> paths;
  bool may_be_sharded = false;
};

struct ArrayEntry {
  std::string path;
  std::uint64_t timestamp = 0;
  bool is_dump_file = false;  ///< the old form, `.pb` or `.quant`
};

/// The files directly in one folder, by the operator that each belongs to. No dump is opened.
class DumpFolder {
 public:
  /// Throws a FileError if the folder cannot be listed, or holds both device dumps and host arrays.
  DumpFolder(std::string path, const ReadOptions& options);

  const std::string& path() const { return path_; }
  const ReadOptions& options() const { return options_; }
  /// Of every file, sorted.
  const std::vector<std::string>& file_names() const { return file_names_; }

  /// Named by digits, and missing from `mapping.csv`.
  const std::vector<std::string>& nameless_files() const { return nameless_files_; }

  bool has_dumps() const { return !dumps_.empty(); }
  bool has_arrays() const { return !bare_arrays_.empty() || !numbered_arrays_.empty(); }

  /// By timestamp.
  std::span<const DumpEntry> dumps() const { return dumps_; }
  /// Null if there is none.
  const DumpEntry* find_dump(std::string_view operator_name) const;
  /// Under any of the names that golden scripts use. Null if there is none.
  const ArrayEntry* find_array(std::string_view operator_name, std::int64_t output) const;

 private:
  void index_dumps(std::span<const NamedFile> files);
  void index_array(const NamedFile& file);
  const ArrayEntry* find_array_by_stem(const std::string& stem, std::int64_t output) const;

  std::string path_;
  ReadOptions options_;
  std::vector<std::string> file_names_;
  std::vector<std::string> nameless_files_;
  std::vector<DumpEntry> dumps_;
  std::unordered_map<std::string, std::size_t> dump_by_stem_;
  std::unordered_map<std::string, ArrayEntry> numbered_arrays_;  // by "stem.index"
  std::unordered_map<std::string, ArrayEntry> bare_arrays_;
};

}  // namespace ascendtool::dump
