#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

enum class Tone : std::uint8_t { kPlain, kStrong, kFaint, kGood, kCaution, kBad };

using TableRow = std::vector<std::string>;

/// Builds text for a terminal. Control codes in the input are replaced, so it always stays text.
class Screen {
 public:
  explicit Screen(bool colour) : colour_(colour) {}

  void line(std::string_view text, Tone tone = Tone::kPlain);
  /// Breaks the text between words, to fit a usual terminal.
  void paragraph(std::string_view text, Tone tone = Tone::kPlain, std::size_t indent = 0);
  /// Adds a blank line, unless the text is empty or already ends with one.
  void gap();

  /// Adds an indented table with aligned columns. `alignment` has an `l` or an `r` for each column. An empty
  /// header is left out.
  void table(const TableRow& header, std::span<const TableRow> rows, std::string_view alignment);

  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

/// Adds the last lines of every summary, which name the files that were written.
void list_written_files(std::span<const std::string> paths, Screen& screen);

}  // namespace ascendtool
