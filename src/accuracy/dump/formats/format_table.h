#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/io/file.h"
#include "tensor/layouts.h"

// To add a format of tensor files, put its reader into this folder and add a row in format_table.cpp.

namespace ascendtool::dump {

/// Every reader in the table returns the tensors of a file in this form.
struct NamedTensor {
  /// A device dump has "input:0", "output:0" and so on. The name is empty if the file is just one
  /// tensor.
  std::string name;
  /// The name of the element type. It is also set for a type that we cannot decode.
  std::string type_name;
  StoredTensor tensor;
  /// This is set if the tensor is damaged while the rest of the file is readable. `tensor` then has a
  /// `skip_reason`.
  std::optional<FileError> damage;
  /// If this is set, the view lacks its storage until `open` fetches it, as for compressed values.
  std::function<Storage()> load;

  /// Returns the tensor with its values. Any thread may call this. Throws a FileError, such as `damage`.
  StoredTensor open() const;
  /// Leaves it to `open` to open the file again, so that a list of tensors holds no file descriptors.
  void close_file();
  /// Runs `describe`, which fills in this tensor. What it throws costs only this tensor, and not its file.
  void fill_in(const std::function<void()>& describe);
};

/// A tensor is sound, but of a kind that we cannot read. In a container it becomes a tensor without values.
struct UnsupportedError : FileError {
  using FileError::FileError;
};

/// Names are limited, because they are repeated in many rows and messages.
inline constexpr std::size_t kMaxTensorNameBytes = 1024;
/// Throws a FileError for a name beyond that limit.
void check_tensor_name(std::string_view name, const std::string& path);

/// Throws a FileError if the file is the text that Git leaves in place of a large file.
void refuse_lfs_pointer(const File& file);

/// `inspect` shows this as the type of values whose file gives none.
inline constexpr std::string_view kNoType = "untyped";

/// Returns the `skip_reason` of a tensor whose type we know, but cannot decode.
std::string undecoded_type_reason(std::string_view type_name);

struct FileFormat {
  /// `inspect --json` prints this name as the kind of the file.
  std::string_view name;
  /// Each extension starts with a dot. Unused places are empty.
  std::array<std::string_view, 2> extensions;
  /// Users save plain files under any name, and two folders of them are paired by file name.
  bool is_plain = false;
  /// A container holds any number of tensors, under names that the user chose.
  bool is_container = false;
  /// The order of a container's tensors is the one in which they were added.
  bool keeps_order = false;
  /// Tells by its content whether a file has this format. It is null if the format has no signature.
  bool (*recognises)(const File& file) = nullptr;
  /// Returns the file's tensors, or throws a FileError if the whole file is unreadable. It is null for raw
  /// bytes, whose type and shape must come from elsewhere.
  std::vector<NamedTensor> (*read)(const std::string& path) = nullptr;
};

/// If several files differ only in their extension, the one whose format comes first is used.
std::span<const FileFormat> file_formats();

/// Ignores letter case. Returns null if no format has the file's extension.
const FileFormat* format_by_extension(std::string_view file_name);

/// Returns the first format that recognises the file, or null.
const FileFormat* format_by_content(const File& file);

}  // namespace ascendtool::dump
