#include "accuracy/dump/zip_writer.h"

#include <zlib.h>

#include <algorithm>

namespace ascendtool::dump {
namespace {

constexpr std::uint64_t kZipDataAlignment = 64;
constexpr std::uint64_t kZip64Version = 45;
constexpr std::uint64_t kSizesFollowData = 1 << 3;
constexpr std::uint64_t kEarliestDate = 0x21;  // 1980-01-01: equal tensors give equal files
constexpr std::uint64_t kSeeZip64 = 0xFFFFFFFF;
constexpr std::uint64_t kZip64Field = 1;
constexpr std::uint64_t kPaddingField = 0x4246;  // as PyTorch's own

/// A record of little-endian numbers and text.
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

/// What an entry's two headers have in common.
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

/// Only a number that needs it goes to the ZIP64 field, which minizip 1.1 overlooks.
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
