#include "base/formats/json_stream.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/io/encodings.h"
#include "base/io/file.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::size_t kBlockBytes = 1 << 18;
constexpr std::size_t kChunkBytes = 1 << 18;
/// A member of stack.json can list a million names.
constexpr std::size_t kMostMemberBytes = std::size_t{200} << 20;
constexpr std::size_t kMostRestBytes = 16 << 20;

using BlockVisitor = std::function<void(std::string_view block)>;

std::size_t start_of_last_character(std::string_view text) {
  constexpr std::size_t kLongestCharacter = 4;
  std::size_t start = text.size() - 1;
  while (text.size() - start < kLongestCharacter && (static_cast<unsigned char>(text[start]) & 0xC0) == 0x80)
    --start;
  return start;
}

/// Blocks end between characters, if the file is UTF-8.
void read_blocks(const File& file, const BlockVisitor& visit) {
  std::string buffer(kBlockBytes, '\0');
  for (std::uint64_t offset = file.head().starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
       offset < file.size();) {
    std::size_t size = std::min<std::uint64_t>(kBlockBytes, file.size() - offset);
    file.read(offset, std::as_writable_bytes(std::span(buffer).first(size)));
    if (offset + size < file.size()) size = start_of_last_character(buffer);
    visit({buffer.data(), size});
    offset += size;
  }
}

/// A file in another encoding was saved by an editor, and so is small enough to convert whole.
void read_utf8_blocks(const std::string& path, const BlockVisitor& visit) {
  const File file(path);
  bool is_utf8 = file.head().substr(0, 2).find('\0') == std::string_view::npos;
  read_blocks(file, [&](std::string_view block) { is_utf8 = is_utf8 && simdjson::validate_utf8(block); });
  if (is_utf8) {
    read_blocks(file, visit);
  } else {
    visit(read_text_file(path));
  }
}

constexpr std::array<bool, 256> set_of(std::string_view characters) {
  std::array<bool, 256> set{};
  for (const char c : characters) set[static_cast<unsigned char>(c)] = true;
  return set;
}

// Outside strings, the only characters that the cutter looks at.
constexpr auto kMattersBetweenMembers = set_of("\"{}[],NI");
constexpr auto kMattersInAMember = set_of("\"{}[]NI");

/// Cuts the bulk into chunks between its members. It follows strings and brackets only; simdjson checks the
/// rest.
class Cutter {
 public:
  Cutter(const std::string& path, std::string_view bulk_key, const MemberVisitor& visit)
      : path_(path), bulk_key_(bulk_key), visit_(visit), bulk_depth_(bulk_key.empty() ? 1 : 2) {}

  void add(std::string_view block) {
    while (!block.empty()) {
      const std::size_t passed = word_.empty() ? pass_ordinary(block) : pass_word(block);
      block.remove_prefix(passed);
    }
    if (chunk_.size() > kMostMemberBytes)
      throw FileError(path_, "has a member that is larger than the limit of 200 MiB");
    if (rest_.size() > kMostRestBytes)
      throw FileError(
          path_, "has more than the limit of 16 MiB outside its main object; is it another kind of file?");
  }

  std::string finish() && {
    if (in_bulk_)
      throw FileError(path_,
                      "is not valid JSON: it ends too early; is it still being written, or was it cut?");
    rest_ += word_;
    return std::move(rest_);
  }

 private:
  std::string& text() { return in_bulk_ ? chunk_ : rest_; }

  std::size_t pass_word(std::string_view block) {
    const bool is_nan = word_.front() == 'N';
    const std::string_view expected = is_nan ? "NaN" : "Infinity";
    const std::size_t taken = std::min(block.size(), expected.size() - word_.size());
    word_.append(block.substr(0, taken));
    if (word_.size() < expected.size()) return taken;
    const bool negative = word_ == expected && text().ends_with('-');
    if (negative) text().pop_back();
    text() += word_ != expected ? word_ : is_nan ? "\"nan\"" : negative ? "\"-inf\"" : "\"inf\"";
    word_.clear();
    return taken;
  }

  /// Copies all up to the next character that may start a bare word, or start, cut or end the bulk, and takes
  /// that.
  std::size_t pass_ordinary(std::string_view block) {
    std::size_t at = 0;
    while (at < block.size()) {
      if (in_string_) {
        at = skip_string(block, at);
        continue;
      }
      const auto& matters = depth_ > bulk_depth_ ? kMattersInAMember : kMattersBetweenMembers;
      while (at < block.size() && !matters[static_cast<unsigned char>(block[at])]) ++at;
      if (at == block.size() || !follow(block[at])) break;
      ++at;
    }
    text().append(block.substr(0, at));
    if (at < block.size()) take(block[at++]);
    return at;
  }

  /// Returns where the string, or else the block, ends.
  std::size_t skip_string(std::string_view block, std::size_t at) {
    if (std::exchange(escaped_, false)) return at + 1;
    const std::size_t quote = std::min(block.find('"', at), block.size());
    std::size_t backslashes = 0;
    while (quote - backslashes > at && block[quote - backslashes - 1] == '\\') ++backslashes;
    const bool is_escaped = backslashes % 2 == 1;
    if (quote == block.size()) {
      escaped_ = is_escaped;
      return quote;
    }
    in_string_ = is_escaped;
    return quote + 1;
  }

  /// Returns false, and does nothing, for a character that `take` must see.
  bool follow(char c) {
    if (c == '"') {
      in_string_ = true;
    } else if (c == 'N' || c == 'I' || depth_ <= bulk_depth_) {
      return false;
    }
    depth_ += (c == '{' || c == '[' ? 1 : 0) - (c == '}' || c == ']' ? 1 : 0);
    return true;
  }

  void take(char c) {
    if (c == 'N' || c == 'I') {
      word_ = c;
      return;
    }
    const bool at_bulk_level = in_bulk_ && depth_ == bulk_depth_;
    if (c == '{' || c == '[') ++depth_;
    if (c == '}' || c == ']') --depth_;
    if (at_bulk_level && c == ',' && chunk_.size() >= kChunkBytes) return flush(true);
    if (at_bulk_level && depth_ < bulk_depth_) return end_bulk(c);
    const bool starts_bulk = c == '{' && !in_bulk_ && depth_ == bulk_depth_ && follows_bulk_key();
    text() += c;
    if (starts_bulk) start_bulk();
  }

  bool follows_bulk_key() const {
    const std::string_view before = trim(rest_);
    if (bulk_key_.empty()) return before.empty();
    return before.ends_with(':') &&
           trim(before.substr(0, before.size() - 1)).ends_with(fmt::format("\"{}\"", bulk_key_));
  }

  void start_bulk() {
    in_bulk_ = true;
    chunk_ = "{";
    line_ = 1 + static_cast<std::size_t>(std::ranges::count(rest_, '\n'));
  }

  void end_bulk(char bracket) {
    if (follows_comma_ && trim(chunk_) == "{") chunk_ += ',';  // put back, to be refused
    flush(false);
    in_bulk_ = false;
    rest_ += bracket;
  }

  void flush(bool at_comma) {
    chunk_ += '}';
    chunk_.reserve(chunk_.size() + kTextPadding);
    JsonDocument(chunk_, path_, line_).root().for_each_member(visit_);
    line_ += static_cast<std::size_t>(std::ranges::count(chunk_, '\n'));
    chunk_ = "{";
    follows_comma_ = at_comma;
  }

  const std::string& path_;
  std::string_view bulk_key_;
  const MemberVisitor& visit_;
  std::int64_t bulk_depth_;

  std::string rest_;
  std::string chunk_;
  std::string word_;  // the start of a bare word
  std::size_t line_ = 1;
  std::int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_bulk_ = false;
  bool follows_comma_ = false;
};

}  // namespace

std::string read_json_members(const std::string& path, std::string_view bulk_key,
                              const MemberVisitor& visit) {
  Cutter cutter(path, bulk_key, visit);
  read_utf8_blocks(path, [&](std::string_view block) { cutter.add(block); });
  return std::move(cutter).finish();
}

}  // namespace ascendtool
