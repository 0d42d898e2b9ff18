#include "accuracy/convert/op_debug_files.h"

#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace

std::string op_debug_dump(const std::string& record) {
  return dump_bytes(
      {.outputs = {{.shape = Shape{std::ssize(record)}, .type = ElementType::kUInt8, .bytes = record}}});
}

std::string old_overflow_record(std::uint64_t task, std::uint64_t stream, std::uint64_t status) {
  constexpr std::size_t kCore = 256 / 8;
  constexpr std::size_t kCoreStatus = 1024 / 8;
  std::vector<std::uint64_t> words(2048 / 8);
  words[kCore] = 1;
  words[kCore + 1] = stream;
  words[kCore + 2] = task;
  words[kCore + 4] = 0xABC;
  words[kCoreStatus + 1] = 7;
  words[kCoreStatus + 2] = status;
  return bytes_of(words);
}

std::string new_overflow_record(std::uint32_t version, std::uint32_t unit,
                                const std::vector<std::uint64_t>& words) {
  const auto length = static_cast<std::uint32_t>(words.size() * 8);
  return bytes_of<std::uint32_t>({0x5A5A5A5A, version, 1, unit, 0, length}) + bytes_of(words);
}

}  // namespace ascendtool::test
