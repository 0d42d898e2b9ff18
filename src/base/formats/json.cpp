#include "base/formats/json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <new>

#include "base/error.h"
#include "base/formats/json_cursor.h"
#include "base/io/mapped_range.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kTooDeep = "it is nested deeper than the limit of 1024 levels";

constexpr std::size_t kChunkBytes = 1 << 18;
/// One member of stack.json can list a million names.
constexpr std::size_t kMaxMemberBytes = std::size_t{200} << 20;
constexpr std::size_t kMaxRestBytes = 16 << 20;

/// Returns a hint for syntax that other languages allow, but JSON does not. `rest` starts at the error.
std::string_view typing_hint_at(std::string_view before, std::string_view rest) {
  const auto starts_with_one_of = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return rest.starts_with(sign); });
  };
  if (trim(before).ends_with(',') && starts_with_one_of({"]", "}"}))
    return "; remove the comma before the bracket";
  if (starts_with_one_of({"//", "/*", "#"})) return "; JSON has no comments";
  if (starts_with_one_of({"'", "“", "”", "‘"})) return "; use straight double quotes";
  if (starts_with_one_of({"：", "，", "\u3000", "\u00A0"})) return "; use plain punctuation and spaces";
  if (starts_with_one_of({"True", "False", "None"})) return "; write true, false and null";
  return "";
}

std::size_t count_lines(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

[[noreturn]] void fail_unexpected_text(std::string_view text, std::size_t offset, const std::string& path,
                                       std::size_t first_line) {
  const std::string_view before = text.substr(0, offset);
  fail_file(path, "is not valid JSON: unexpected text on line {}{}", first_line + count_lines(before),
            typing_hint_at(before, text.substr(offset)));
}

/// simdjson does not say where a text is wrong, and it refuses an integer beyond 64 bits. The slower nlohmann
/// parser can do both, so it runs only after simdjson has failed. Returns the text in a form that simdjson
/// accepts.
std::string rewrite_or_fail(const std::string& text, simdjson::error_code error, const std::string& path,
                            std::size_t first_line) {
  const auto refuse = [&](std::string_view fault) {
    return FileError(path, fmt::format("is not valid JSON: {}", fault));
  };
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (!is_utf8(text)) fail_not_utf8(path);
  if (error == simdjson::EMPTY) throw refuse("it is empty");
  const auto limit_depth = [&](int depth, auto, const auto&) {
    if (depth > static_cast<int>(simdjson::DEFAULT_MAX_DEPTH)) throw refuse(kTooDeep);
    return true;
  };
  const auto keep_nothing = [](int, auto, const auto&) { return false; };
  if (error == simdjson::DEPTH_ERROR) throw refuse(kTooDeep);
  try {
    if (error == simdjson::NUMBER_ERROR) return nlohmann::ordered_json::parse(text, limit_depth).dump();
    [[maybe_unused]] const auto discarded = nlohmann::ordered_json::parse(text, keep_nothing);
  } catch (const nlohmann::json::parse_error& fault) {
    if (fault.byte > text.size()) throw refuse("it ends too early; was it truncated in copying?");
    fail_unexpected_text(text, fault.byte - 1, path, first_line);
  } catch (const nlohmann::json::exception&) {
    throw refuse("it holds a number that is out of range");
  }
  throw refuse(simdjson::error_message(error));
}

/// Appends JSON text to `out`, with strings in place of the bare words that simdjson refuses.
void append_quoting_non_finite(std::string_view text, std::string& out) {
  std::size_t copied = 0;
  const auto replace = [&](std::size_t at, std::string_view word, std::string_view string) {
    if (at < copied || !text.substr(at).starts_with(word)) return;
    out.append(text.substr(copied, at - copied)).append(string);
    copied = at + word.size();
  };
  const bool may_have_words = contains(text, "NaN") || contains(text, "Infinity");
  bool in_string = false;
  for (std::size_t at = 0; may_have_words && at < text.size(); ++at) {
    if (text[at] == '"') in_string = !in_string;
    if (text[at] == '\\') {
      ++at;
    } else if (!in_string) {
      replace(at, "NaN", R"("nan")");
      replace(at, "-Infinity", R"("-inf")");
      replace(at, "Infinity", R"("inf")");
    }
  }
  out += text.substr(copied);
}

/// Returns the offset of the main object's opening brace, or none if the text has no such object.
std::optional<std::size_t> find_main_object(std::string_view text, std::string_view main_key) {
  JsonCursor cursor(text);
  try {
    if (!main_key.empty()) {
      for (cursor.expect('{');; cursor.expect(',')) {
        const bool is_main = cursor.text() == main_key;
        cursor.expect(':');
        if (is_main) break;
        cursor.raw();
      }
    }
    return cursor.is_at('{') ? std::optional(cursor.offset()) : std::nullopt;
  } catch (const JsonCursor::Broken&) {
    return std::nullopt;
  }
}

/// Only the first main object is visited, so a second one would be lost without a word.
void require_key_once(const std::string& text, std::string_view key, const std::string& path) {
  std::size_t count = 0;
  const JsonDocument document(text, path);
  document.root().for_each_member(
      [&](std::string_view name, const JsonValue&) { count += name == key ? 1 : 0; });
  if (count > 1) fail_file(path, "the key {} is given twice", key);
}

/// Visits the members of the object that starts at `start`, and returns the offset of its closing brace. The
/// cursor only finds where the members end. simdjson then parses and validates them, one chunk at a time.
std::size_t visit_in_chunks(const FileBytes& bytes, std::string_view text, std::size_t start,
                            const std::string& path, const MemberVisitor& visit) {
  JsonCursor cursor(text, start);
  std::string chunk;
  // `start` is always at the brace or the comma before the next chunk.
  const auto visit_chunk = [&](std::size_t end) {
    if (end - start > kMaxMemberBytes)
      throw FileError(path, "has a member that is larger than the limit of 200 MiB");
    chunk.assign("{").reserve(end - start + 1 + kTextPadding);
    append_quoting_non_finite(text.substr(start + 1, end - start - 1), chunk);
    bytes.release(start, end - start);
    std::optional<JsonDocument> document;
    try {
      document.emplace(chunk += '}', path);
    } catch (const FileError&) {
      // Counting lines is slow, so it is done only now, to throw the error again with the right line.
      document.emplace(chunk, path, 1 + count_lines(text.substr(0, start)));
    }
    document->root().for_each_member(visit);
    start = end;
  };
  try {
    cursor.for_each_member([&](std::string_view) {
      cursor.raw();
      if (cursor.offset() - start >= kChunkBytes && cursor.is_at(',')) visit_chunk(cursor.offset());
    });
  } catch (const JsonCursor::Broken& broken) {
    if (broken.offset == text.size())
      throw FileError(path,
                      "is not valid JSON: it ends too early; is it still being written, or was it cut?");
    if (!is_utf8(text.substr(start, broken.offset - start))) fail_not_utf8(path);
    fail_unexpected_text(text, broken.offset, path, 1);
  }
  visit_chunk(cursor.offset() - 1);
  return start;
}

}  // namespace

JsonValue JsonValue::operator[](std::string_view key) const {
  simdjson::dom::element member;
  if (!element_ || element_->at_key(key).get(member) != simdjson::SUCCESS) return {};
  return JsonValue(member);
}

std::vector<JsonValue> JsonValue::items() const {
  simdjson::dom::array array;
  if (!element_ || element_->get(array) != simdjson::SUCCESS) return {};
  std::vector<JsonValue> values;
  values.reserve(array.size());
  for (const simdjson::dom::element item : array) values.emplace_back(item);
  return values;
}

JsonElements JsonValue::elements() const {
  simdjson::dom::array array;
  return element_ && element_->get(array) == simdjson::SUCCESS ? JsonElements(array) : JsonElements();
}

JsonMembers JsonValue::members() const {
  simdjson::dom::object object;
  return element_ && element_->get(object) == simdjson::SUCCESS ? JsonMembers(object) : JsonMembers();
}

std::optional<std::string_view> JsonValue::text() const {
  std::string_view value;
  if (!element_ || element_->get(value) != simdjson::SUCCESS) return std::nullopt;
  return value;
}

std::optional<std::int64_t> JsonValue::integer() const {
  if (!element_) return std::nullopt;
  if (std::int64_t number = 0; element_->get(number) == simdjson::SUCCESS) return number;
  // Above this limit, a double cannot represent every integer.
  constexpr double kMaxExact = 0x1p53;
  if (const auto number = real(); number && std::trunc(*number) == *number && std::fabs(*number) <= kMaxExact)
    return static_cast<std::int64_t>(*number);
  if (bool flag = false; element_->get(flag) == simdjson::SUCCESS) return flag ? 1 : 0;
  const std::optional<std::string_view> digits = text();
  return digits ? parse_integer(*digits) : std::nullopt;
}

std::optional<double> JsonValue::real() const {
  double number = 0;
  if (!element_ || element_->get(number) != simdjson::SUCCESS) return std::nullopt;
  return number;
}

std::string JsonValue::compact() const { return element_ ? simdjson::minify(*element_) : "null"; }

JsonDocument::JsonDocument(const std::string& text, const std::string& path, std::size_t first_line) {
  simdjson::dom::parser parser;
  simdjson::error_code error = parser.parse_into_document(document_, text).error();
  if (error == simdjson::SUCCESS) return;
  const std::string rewritten = rewrite_or_fail(text, error, path, first_line);
  error = parser.parse_into_document(document_, rewritten).error();
  if (error != simdjson::SUCCESS) fail_file(path, "is not valid JSON: {}", simdjson::error_message(error));
}

std::string read_json_members(const std::string& path, std::string_view main_key,
                              const MemberVisitor& visit) {
  const std::shared_ptr<const File> file = File::open(path);
  const FileBytes bytes(file, 0, file->size());
  const std::string_view text = text_in_file(bytes.view(), path);
  std::string_view before = text;
  std::string_view after;
  if (const std::optional<std::size_t> start = find_main_object(text.substr(0, kMaxRestBytes), main_key)) {
    before = text.substr(0, *start + 1);
    after = text.substr(visit_in_chunks(bytes, text, *start, path, visit));
  }
  if (before.size() + after.size() > kMaxRestBytes)
    fail_file(path, "has more than the limit of 16 MiB outside its main object; is it another kind of file?");
  std::string rest;
  append_quoting_non_finite(before, rest);
  append_quoting_non_finite(after, rest);
  bytes.check();
  if (!main_key.empty()) require_key_once(rest, main_key, path);
  return rest;
}

}  // namespace ascendtool
