#include "profile/store/argument_reader.h"

#include <algorithm>

#include "profile/store/bytes.h"

namespace ascendtool::profile {
namespace {

constexpr std::size_t kArgumentBlocksKept = 64;

}  // namespace

void ArgumentReader::load(std::int64_t number) {
  if (blocks_.size() >= kArgumentBlocksKept)
    blocks_.erase(std::ranges::min_element(blocks_, {}, [](const auto& one) { return one.second.last_use; }));
  sql::Statement found =
      database_.prepare("SELECT first, data FROM arguments WHERE first <= ? ORDER BY first DESC LIMIT 1");
  if (!found.bind(number).next()) fail_damaged_store();
  Block& block = blocks_[found.integer(0).value_or(0)] = {decompress(found.text(1))};
  for (ByteReader in(block.bytes); !in.empty();) block.texts.push_back(in.text());
}

std::optional<std::string_view> ArgumentReader::find(std::int64_t number) {
  if (number == 0) return std::nullopt;
  for (const bool is_loaded : {false, true}) {
    const auto block = blocks_.lower_bound(number);
    if (block != blocks_.end() && number - block->first < std::ssize(block->second.texts)) {
      block->second.last_use = ++uses_;
      return block->second.texts[number - block->first];
    }
    if (!is_loaded) load(number);
  }
  fail_damaged_store();
}

}  // namespace ascendtool::profile
