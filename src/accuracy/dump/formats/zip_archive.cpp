#include "accuracy/dump/formats/zip_archive.h"

#include <minizip/unzip.h>
#include <zlib.h>

#include <algorithm>
#include <exception>

#include "base/error.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::uint64_t kStoredMethod = 0;
constexpr std::uint64_t kEncryptedFlag = 1;
/// No deflate stream expands by more than this factor.
constexpr std::uint64_t kMaxDeflateRatio = 1032;
constexpr std::size_t kMaxEntries = 1 << 16;
constexpr std::uint64_t kWindowBytes = 4096;

// Each entry has a record in the directory, and a header before its bytes.
constexpr std::size_t kRecordBytes = 46;
constexpr std::size_t kSizesInRecord = 20;
constexpr std::size_t kHeaderOffsetInRecord = 42;
constexpr std::size_t kHeaderBytes = 30;
constexpr std::size_t kNameLengthInHeader = 26;
constexpr std::string_view kHeaderSignature = "PK\3\4";

std::string_view name_of_entry(const ZipEntry* entry) { return entry->name; }

/// A size or offset of 4 GiB or more is in an extra field of the record, which Debian 12's minizip ignores.
void read_zip64_field(std::string_view extras, ZipEntry& entry) {
  constexpr std::uint16_t kZip64Tag = 1;
  constexpr std::uint64_t kInZip64Field = 0xFFFFFFFF;
  while (extras.size() >= 4) {
    std::string_view field = extras.substr(4, load_unaligned<std::uint16_t>(&extras[2]));
    const bool is_zip64 = load_unaligned<std::uint16_t>(extras.data()) == kZip64Tag;
    extras.remove_prefix(4 + field.size());
    for (std::uint64_t* value : {&entry.size, &entry.compressed_size, &entry.header_offset}) {
      if (!is_zip64 || *value != kInZip64Field || field.size() < sizeof *value) continue;
      *value = load_unaligned<std::uint64_t>(field.data());
      field.remove_prefix(sizeof *value);
    }
  }
}

constexpr std::uint64_t kZipDataAlignment = 64;
constexpr std::uint64_t kZip64Version = 45;
constexpr std::uint64_t kSizesFollowData = 1 << 3;
constexpr std::uint64_t kEarliestDate = 0x21;  // A fixed date (1980-01-01) gives equal tensors equal files.
constexpr std::uint64_t kSeeZip64 = 0xFFFFFFFF;
constexpr std::uint64_t kZip64Field = 1;
constexpr std::uint64_t kPaddingField = 0x4246;  // PyTorch uses the same tag.

/// Builds a record from little-endian numbers and text.
struct Record {
  std::string bytes;

  Record& number(std::uint64_t value, std::size_t size) {
    bytes.append(reinterpret_cast<const char*>(&value), size);
    return *this;
  }
  Record& u16(std::uint64_t value) { return number(value, 2); }
  Record& u32(std::uint64_t value) { return number(value, 4); }
  Record& u64(std::uint64_t value) { return number(value, 8); }
  Record& text(std::string_view value) {
    bytes += value;
    return *this;
  }
};

struct WrittenEntry {
  std::string_view name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  uLong checksum = 0;
};

/// Returns the fields that the local header and the directory header have in common.
std::string shared_fields(const WrittenEntry& entry, std::uint64_t size_field, std::size_t extra_size) {
  Record record;
  record.u16(kZip64Version).u16(kSizesFollowData).u16(/*method*/ 0).u16(/*time*/ 0).u16(kEarliestDate);
  record.u32(entry.checksum).u32(size_field).u32(size_field).u16(entry.name.size()).u16(extra_size);
  return record.bytes;
}

std::string local_header(const WrittenEntry& entry) {
  constexpr std::uint64_t kFixedSize = 30;
  Record extra;
  extra.u16(kZip64Field).u16(16).u64(0).u64(0).u16(kPaddingField);
  const std::uint64_t end = entry.offset + kFixedSize + entry.name.size() + extra.bytes.size() + 2;
  const std::uint64_t padding = (kZipDataAlignment - end % kZipDataAlignment) % kZipDataAlignment;
  extra.u16(padding).text(std::string(padding, '\0'));
  return Record{"PK\x03\x04"}
      .text(shared_fields(entry, kSeeZip64, extra.bytes.size()))
      .text(entry.name)
      .text(extra.bytes)
      .bytes;
}

std::string data_descriptor(const WrittenEntry& entry) {
  return Record{"PK\x07\x08"}.u32(entry.checksum).u64(entry.size).u64(entry.size).bytes;
}

/// minizip 1.1 ignores the ZIP64 field, so a number goes there only if it is too large for 32 bits.
std::string directory_header(const WrittenEntry& entry) {
  Record wide;
  if (entry.size >= kSeeZip64) wide.u64(entry.size).u64(entry.size);
  if (entry.offset >= kSeeZip64) wide.u64(entry.offset);
  Record extra;
  if (!wide.bytes.empty()) extra.u16(kZip64Field).u16(wide.bytes.size()).text(wide.bytes);
  Record record{"PK\x01\x02"};
  record.u16(kZip64Version).text(shared_fields(entry, std::min(entry.size, kSeeZip64), extra.bytes.size()));
  record.u16(/*comment*/ 0).u16(/*disk*/ 0).u16(/*attributes*/ 0).u32(/*more attributes*/ 0);
  return record.u32(std::min(entry.offset, kSeeZip64)).text(entry.name).text(extra.bytes).bytes;
}

std::string end_records(std::uint64_t entries, std::uint64_t directory_offset, std::uint64_t directory_size) {
  constexpr std::uint64_t kRestOfZip64End = 44;
  Record record{"PK\x06\x06"};
  record.u64(kRestOfZip64End).u16(kZip64Version).u16(kZip64Version).u64(/*disks*/ 0);
  record.u64(entries).u64(entries).u64(directory_size).u64(directory_offset);
  record.text("PK\x06\x07").u32(/*disk*/ 0).u64(directory_offset + directory_size).u32(/*disk count*/ 1);
  record.text("PK\x05\x06").u32(/*disks*/ 0).u16(entries).u16(entries).u32(directory_size);
  return record.u32(std::min(directory_offset, kSeeZip64)).u16(/*comment*/ 0).bytes;
}

}  // namespace

std::optional<std::string_view> first_zip_entry(const File& file) {
  const std::string_view head = file.head();
  if (!head.starts_with(kHeaderSignature)) return std::nullopt;
  if (head.size() < kHeaderBytes) return "";
  return head.substr(kHeaderBytes, load_unaligned<std::uint16_t>(&head[kNameLengthInHeader]));
}

/// Lets minizip read the file that is already open. minizip reads headers one byte at a time, so we buffer a
/// window.
struct ZipArchive::Cursor {
  const File* file = nullptr;
  std::uint64_t position = 0;
  std::uint64_t window_offset = 0;
  std::string window;
  /// An exception must not unwind through C code, so it is stored here and thrown later.
  std::exception_ptr failure;

  std::uint64_t read(void* out, std::uint64_t count) {
    if (position >= file->size()) return 0;
    const std::uint64_t left = file->size() - position;
    count = std::min(count, left);
    if (position < window_offset || position + count > window_offset + window.size()) {
      window = file->read(position, std::min(std::max(count, kWindowBytes), left));
      window_offset = position;
    }
    window.copy(static_cast<char*>(out), count, position - window_offset);
    position += count;
    return count;
  }

  void seek(std::uint64_t offset, int origin) {
    if (origin == ZLIB_FILEFUNC_SEEK_SET) position = 0;
    if (origin == ZLIB_FILEFUNC_SEEK_END) position = file->size();
    position += offset;
  }

  zlib_filefunc64_def callbacks() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](void* self, const void*, int) { return self; };
    table.zread_file = [](void* self, void*, void* out, uLong count) -> uLong {
      auto& cursor = *static_cast<Cursor*>(self);
      try {
        return cursor.read(out, count);
      } catch (...) {
        cursor.failure = std::current_exception();
        return 0;
      }
    };
    table.ztell64_file = [](void* self, void*) -> ZPOS64_T { return static_cast<Cursor*>(self)->position; };
    table.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) {
      static_cast<Cursor*>(self)->seek(offset, origin);
      return 0L;
    };
    table.zclose_file = [](void*, void*) { return 0; };
    // Unless a short read is reported as an error, minizip reads zeros after the end of the file.
    table.zerror_file = [](void*, void*) { return 1; };
    return table;
  }
};

void ZipArchive::Closer::operator()(void* handle) const { unzClose(handle); }

ZipArchive::ZipArchive(std::shared_ptr<const File> file)
    : file_(std::move(file)), cursor_(std::make_unique<Cursor>(Cursor{.file = file_.get()})) {
  zlib_filefunc64_def callbacks = cursor_->callbacks();
  handle_.reset(unzOpen2_64(file_->path().c_str(), &callbacks));
  if (!handle_) fail_damaged("its directory is missing; was the file cut short?");
  int status = unzGoToFirstFile(handle_.get());
  for (; status == UNZ_OK; status = unzGoToNextFile(handle_.get())) {
    if (entries_.size() == kMaxEntries)
      fail_file(file_->path(), "is a ZIP archive with more entries than the limit of {}", kMaxEntries);
    entries_.push_back(current_entry());
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) fail_damaged("its directory cannot be read");
  by_name_.reserve(entries_.size());
  for (const ZipEntry& entry : entries_) by_name_.push_back(&entry);
  sort_stably(by_name_, {}, name_of_entry);
}

ZipArchive::~ZipArchive() = default;

const ZipEntry* ZipArchive::find(std::string_view name) const {
  const auto entry = std::ranges::lower_bound(by_name_, name, {}, name_of_entry);
  return entry == by_name_.end() || (*entry)->name != name ? nullptr : *entry;
}

PackedBytes ZipArchive::locate(const ZipEntry& entry) const {
  if (entry.encrypted || (entry.method != kStoredMethod && entry.method != Z_DEFLATED)) {
    fail_file(file_->path(), "its entry {} is encrypted, or compressed by a method other than deflate",
              printable(entry.name));
  }
  const std::string header = file_->read(entry.header_offset, kHeaderBytes);
  if (!header.starts_with(kHeaderSignature)) {
    fail_damaged(fmt::format("the header of {} disagrees with the directory", printable(entry.name)));
  }
  const std::uint64_t offset = entry.header_offset + kHeaderBytes +
                               load_unaligned<std::uint16_t>(&header[kNameLengthInHeader]) +
                               load_unaligned<std::uint16_t>(&header[kNameLengthInHeader + 2]);
  const bool is_stored = entry.method == kStoredMethod;
  const bool is_size_possible = is_stored ? entry.size == entry.compressed_size
                                          : entry.size / kMaxDeflateRatio <= entry.compressed_size;
  if (!is_size_possible || offset > file_->size() || entry.compressed_size > file_->size() - offset) {
    fail_damaged(fmt::format("{} claims {} bytes that are not there", printable(entry.name), entry.size));
  }
  PackedBytes packed{file_, entry.name, offset, entry.size};
  if (!is_stored) packed.deflation = {entry.compressed_size, entry.checksum};
  return packed;
}

ZipEntry ZipArchive::current_entry() {
  void* const handle = handle_.get();
  unz_file_info64 info{};
  unz64_file_pos position{};
  bool readable = unzGetCurrentFileInfo64(handle, &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK;
  readable = readable && unzGetFilePos64(handle, &position) == UNZ_OK;
  if (!readable) fail_damaged("its directory cannot be read");
  const std::string record =
      file_->read(position.pos_in_zip_directory, kRecordBytes + info.size_filename + info.size_file_extra);
  ZipEntry entry{.name = record.substr(kRecordBytes, info.size_filename),
                 .size = load_unaligned<std::uint32_t>(&record[kSizesInRecord + 4]),
                 .compressed_size = load_unaligned<std::uint32_t>(&record[kSizesInRecord]),
                 .method = info.compression_method,
                 .encrypted = (info.flag & kEncryptedFlag) != 0,
                 .header_offset = load_unaligned<std::uint32_t>(&record[kHeaderOffsetInRecord]),
                 .checksum = static_cast<std::uint32_t>(info.crc)};
  read_zip64_field(std::string_view(record).substr(kRecordBytes + info.size_filename), entry);
  return entry;
}

void ZipArchive::fail_damaged(std::string_view detail) const {
  if (cursor_->failure) std::rethrow_exception(cursor_->failure);
  fail_file(file_->path(), "is a damaged ZIP archive: {}", detail);
}

void ZipWriter::add(std::string_view name, const std::function<void(const Sink&)>& produce) {
  WrittenEntry entry{name, offset_};
  write(local_header(entry));
  produce([&](std::string_view piece) {
    entry.checksum = crc32_z(entry.checksum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    entry.size += piece.size();
    write(piece);
  });
  write(data_descriptor(entry));
  directory_ += directory_header(entry);
  ++entry_count_;
}

void ZipWriter::add(std::string_view name, std::string_view content) {
  add(name, [&](const Sink& sink) { sink(content); });
}

void ZipWriter::finish() { write(directory_ + end_records(entry_count_, offset_, directory_.size())); }

void ZipWriter::write(std::string_view bytes) {
  out_.write(bytes);
  offset_ += bytes.size();
}

}  // namespace ascendtool::dump
