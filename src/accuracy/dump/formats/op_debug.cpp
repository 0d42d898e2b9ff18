#include "accuracy/dump/formats/op_debug.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::uint32_t kNewLayoutMagic = 0x5A5A5A5A;
constexpr std::size_t kOldLayoutBytes = 2048;  // No record in the new layout is longer.
constexpr std::size_t kWideStatusWords = 4;

// Each field is a 64-bit word. A list of fields is written as their names, separated by spaces.

constexpr std::string_view kTaskFields = "model_id stream_id task_id task_type";

struct OldUnit {
  std::string_view name;
  std::size_t task_offset;
  std::size_t status_offset;
  std::string_view status_fields;
};

constexpr std::array kOldUnits{
    OldUnit{"DHA Atomic Add", 0, 512, "status"},
    OldUnit{"L2 Atomic Add", 128, 768, "status"},
    OldUnit{"AI Core", 256, 1024, "kernel_code block_idx status"},
};

struct NewUnit {
  std::string_view name;
  std::string_view fields;  // These come between the task's fields and the status.
  bool has_wide_status;     // This applies only to version 1.
};

constexpr std::string_view kCoreFields = "context_id thread_id pc_start para_base core_id block_id";

/// The index is the `unit_code`.
constexpr std::array kNewUnits{
    NewUnit{"AIC", kCoreFields, true},
    NewUnit{"AIV", kCoreFields, true},
    NewUnit{"AICPU", "context_id cpu_id thread_id", false},
    NewUnit{"SDMA", "context_id thread_id src_addr dst_addr channel_id", false},
};

class RecordReader {
 public:
  RecordReader(const Storage& storage, const std::string& path)
      : bytes_(std::min<std::uint64_t>(storage.size(), kOldLayoutBytes), '\0'), path_(path) {
    if (!bytes_.empty()) storage.read(0, std::as_writable_bytes(std::span(bytes_)));
  }

  OpDebugRecord read() {
    const auto header = next<OpDebugHeader>();
    return header.magic == kNewLayoutMagic ? read_new(header) : read_old();
  }

 private:
  OpDebugRecord read_new(const OpDebugHeader& header) {
    if (header.unit_code >= kNewUnits.size())
      fail_file(path_, "holds an overflow record of the unknown unit {}", header.unit_code);
    const NewUnit& unit = kNewUnits[header.unit_code];
    UnitReport report{unit.name};
    read_fields(kTaskFields, report);
    read_fields(unit.fields, report);
    read_fields("status", report, unit.has_wide_status && header.version == 1 ? kWideStatusWords : 1);
    return {header, {std::move(report)}};
  }

  OpDebugRecord read_old() {
    if (bytes_.size() < kOldLayoutBytes) fail_short();
    OpDebugRecord record;
    for (const OldUnit& unit : kOldUnits) {
      UnitReport& report = record.units.emplace_back(UnitReport{unit.name});
      position_ = unit.task_offset;
      read_fields(kTaskFields, report);
      read_fields("pc_start para_base", report);
      position_ = unit.status_offset;
      read_fields(unit.status_fields, report);
    }
    return record;
  }

  void read_fields(std::string_view names, UnitReport& report, std::size_t words_each = 1) {
    for (const std::string_view name : split(names, ' ')) {
      std::vector<std::uint64_t> words(words_each);
      std::ranges::generate(words, [this] { return next<std::uint64_t>(); });
      report.fields.push_back({name, std::move(words)});
    }
  }

  template <class T>
  T next() {
    if (position_ + sizeof(T) > bytes_.size()) fail_short();
    return load_unaligned<T>(bytes_.data() + std::exchange(position_, position_ + sizeof(T)));
  }

  [[noreturn]] void fail_short() const {
    fail_file(path_, "holds an overflow record of {} bytes, which is too short", bytes_.size());
  }

  std::string bytes_;
  const std::string& path_;
  std::size_t position_ = 0;
};

}  // namespace

std::vector<std::uint64_t> UnitReport::words(std::string_view name) const {
  const auto field = std::ranges::find(fields, name, &DebugField::name);
  return field == fields.end() ? std::vector<std::uint64_t>() : field->words;
}

bool UnitReport::overflowed() const {
  return std::ranges::any_of(words("status"), [](std::uint64_t word) { return word != 0; });
}

bool is_op_debug_name(std::string_view file_name) { return file_name.starts_with("Opdebug.Node_OpDebug."); }

std::vector<OpDebugRecord> op_debug_records(const DumpFile& file) {
  if (file.outputs.empty()) throw FileError(file.path, "holds no overflow record");
  std::vector<OpDebugRecord> records;
  records.reserve(file.outputs.size());
  for (const TensorRecord& output : file.outputs)
    records.push_back(RecordReader(output.bytes, file.path).read());
  return records;
}

}  // namespace ascendtool::dump
