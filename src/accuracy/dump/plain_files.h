#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/dump/formats/format_table.h"

// Plain files are tensors that users saved themselves under any name, such as .npy, .pt and raw .bin files.
// Some formats are containers of many tensors.

namespace ascendtool::dump {

/// Hugging Face's trainer pickles its settings into this file, which holds no tensor.
inline constexpr std::string_view kTrainerSettings = "training_args.bin";

enum class PlainKind : std::uint8_t {
  kDescribed,  ///< The file states the type and shape of its tensor.
  kRaw,        ///< The file holds only the values.
};

/// Judges by the extension. Returns nothing if the file is not a plain file.
std::optional<PlainKind> plain_kind(std::string_view file_name);

/// Returns ".npy", ".pt" and so on, in the order of the format table.
std::vector<std::string_view> plain_extensions();

/// Returns ".npy, .pt or .bin" for messages.
std::string plain_extensions_text();

struct PlainFile {
  std::string name;  ///< relative to its folder
  /// The key is the file's name without extension and timestamp. Target and golden files are paired by it.
  std::string key;
  std::optional<std::uint64_t> timestamp;
  /// Some dumpers count their files, in a part of the name such as `dump_index=3`.
  std::optional<std::uint64_t> counter;
  std::string key_without_counter;
};

PlainFile describe_plain_file(std::string name);

struct PlainListing {
  std::vector<PlainFile> files;        ///< one for each key
  std::vector<PlainFile> passed_over;  ///< those that differ from one of them only in their extension
  /// Unless every file has a timestamp, or every file a counter, they are ordered by key.
  bool ordered_by_time = false;
};

PlainListing list_plain_files(const std::vector<std::string>& file_names);

/// Returns the format that can read a plain file, or null for raw bytes. The content decides for a `.bin`,
/// which is also PyTorch's extension on Hugging Face, and for an unknown extension. Throws a FileError.
const FileFormat* plain_format_of(const std::string& path);

/// Returns whether the file is of a container's format. A `.bin` that cannot be read may be.
bool may_hold_many_tensors(const std::string& path);

/// Reads a plain file of one tensor that states its type and shape. Throws a FileError if it is unreadable or
/// of another kind.
StoredTensor read_plain_tensor(const std::string& path);

/// Reads a file, and gives `type` to the arrays that have none. Throws a FileError if it is unreadable as a
/// whole.
std::vector<NamedTensor> read_with_type(const FileFormat& format, const std::string& path,
                                        std::optional<ElementType> type);

/// Gives `type` to an array without one. Throws a FileError if the array still has none.
StoredTensor with_required_type(StoredTensor array, std::optional<ElementType> type);

/// Views a file's bytes as a tensor. Without a shape it is flat and takes the whole file. With one, it takes
/// the start of the file. Returns nothing if the file's size does not allow that.
std::optional<StoredTensor> interpret_raw(const std::shared_ptr<const File>& file, ElementType type,
                                          const std::optional<Shape>& shape);

}  // namespace ascendtool::dump
