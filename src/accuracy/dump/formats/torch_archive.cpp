#include "accuracy/dump/formats/torch_archive.h"

#include <algorithm>
#include <map>

#include "accuracy/dump/formats/torch_pickle.h"
#include "accuracy/dump/formats/zip_archive.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// One tensor takes about 150 bytes.
constexpr std::uint64_t kMaxPickleBytes = std::uint64_t{16} << 20;

/// Before version 1.6, PyTorch pickled this number first, a few bytes into the file.
constexpr std::string_view kLegacyMagic = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
constexpr std::size_t kLegacyMagicWithin = 32;

/// `torch.save` puts all its entries under one top folder, which may have any name.
class ZippedArchive : public TorchArchive {
 public:
  explicit ZippedArchive(const std::shared_ptr<const File>& file)
      : path_(file->path()),
        zip_(file),
        folder_(top_folder()),
        pickle_(pickle_bytes(), path_),
        is_big_endian_(read_byte_order() == "big") {}

  const Pickle& pickle() const override { return pickle_; }
  bool is_big_endian() const override { return is_big_endian_; }
  PackedBytes storage(const std::string& key) const override { return require("data/" + key); }

 private:
  static constexpr std::string_view kPickleName = "data.pkl";

  std::string top_folder() const {
    for (const ZipEntry& entry : zip_.entries()) {
      const std::size_t length = entry.name.find('/') + 1;
      if (std::string_view(entry.name).substr(length) == kPickleName) return entry.name.substr(0, length);
    }
    return "";
  }

  std::string pickle_bytes() const {
    if (find("constants.pkl") != nullptr) fail_file(path_, "holds a TorchScript model; save its state_dict");
    const PackedBytes bytes = require(kPickleName);
    if (bytes.size > kMaxPickleBytes)
      fail_file(path_, "its pickle is over the limit of {} MiB", kMaxPickleBytes >> 20);
    return bytes.read(0, bytes.size);
  }

  /// Files from before PyTorch 2.1 do not state their byte order, and are taken as little-endian.
  std::string read_byte_order() const {
    const ZipEntry* const entry = find("byteorder");
    if (entry == nullptr) return "little";
    const bool is_short = entry->size <= std::string_view("little").size();
    std::string order = is_short ? zip_.locate(*entry).read(0, entry->size) : "";
    if (order != "little" && order != "big") fail_file(path_, "its byte order is neither little nor big");
    return order;
  }

  const ZipEntry* find(std::string_view name) const { return zip_.find(folder_ + std::string(name)); }

  PackedBytes require(std::string_view name) const {
    const ZipEntry* const entry = find(name);
    if (entry == nullptr) fail_file(path_, "is a ZIP archive without the entry {}", printable(name));
    return zip_.locate(*entry);
  }

  std::string path_;
  ZipArchive zip_;
  std::string folder_;
  Pickle pickle_;
  bool is_big_endian_;
};

/// The old format is five pickles: a magic number, a version, facts about the machine, the user's object, and
/// the keys of the storages. Each storage follows with a 64-bit count before it, and is always little-endian.
class LegacyArchive : public TorchArchive {
 public:
  explicit LegacyArchive(std::shared_ptr<const File> file)
      : file_(std::move(file)), start_(preamble_length()), pickle_(bytes_from(start_), file_->path()) {
    const std::map<std::string, std::uint64_t, std::less<>> sizes = storage_sizes();
    const Pickle keys(bytes_from(start_ + pickle_.length()), file_->path());
    std::uint64_t offset = start_ + pickle_.length() + keys.length();
    for (const PickleValue* key : keys.root().items) {
      const auto size = sizes.find(key->text);
      offset += sizeof(std::int64_t);
      // The storages before the damage stay readable.
      if (size == sizes.end() || offset > file_->size() || size->second > file_->size() - offset) break;
      storages_[size->first] = {file_, size->first, offset, size->second};
      offset += size->second;
    }
  }

  const Pickle& pickle() const override { return pickle_; }
  bool is_big_endian() const override { return false; }

  PackedBytes storage(const std::string& key) const override {
    const auto found = storages_.find(key);
    if (found == storages_.end())
      fail_file(file_->path(), "lacks the storage {}; was it cut short?", printable(key));
    return found->second;
  }

 private:
  std::uint64_t preamble_length() const {
    std::uint64_t length = 0;
    for (int i = 0; i < 3; ++i)
      length += Pickle(std::string(file_->head().substr(length)), file_->path()).length();
    return length;
  }

  std::string bytes_from(std::uint64_t offset) const {
    return file_->read(offset, std::min(kMaxPickleBytes, file_->size() - offset));
  }

  std::map<std::string, std::uint64_t, std::less<>> storage_sizes() const {
    std::map<std::string, std::uint64_t, std::less<>> sizes;
    for (const PickleValue& value : pickle_.values()) {
      if (value.kind != PickleValue::Kind::kPersistentId) continue;
      // The classes of modules have persistent ids too.
      const std::vector<const PickleValue*>& id = value.items[0]->items;
      if (id.empty() || id[0]->text != "storage") continue;
      const TorchTensorRecord record = describe_torch_storage(value, file_->path());
      sizes[record.storage_key] = record.storage_bytes;
    }
    return sizes;
  }

  std::shared_ptr<const File> file_;
  std::uint64_t start_;
  Pickle pickle_;
  std::map<std::string, PackedBytes> storages_;
};

}  // namespace

bool may_be_torch_file(const File& file) {
  return first_zip_entry(file) || contains(file.head().substr(0, kLegacyMagicWithin), kLegacyMagic);
}

std::unique_ptr<TorchArchive> open_torch_archive(const std::string& path) {
  const std::shared_ptr<const File> file = File::open(path);
  if (first_zip_entry(*file)) return std::make_unique<ZippedArchive>(file);
  if (may_be_torch_file(*file)) return std::make_unique<LegacyArchive>(file);
  refuse_lfs_pointer(*file);
  fail_file(path, "is not a file of torch.save, which would be a ZIP archive");
}

}  // namespace ascendtool::dump
