#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

enum class Tone : std::uint8_t { kPlain, kStrong, kFaint, kGood, kCaution, kBad };

using TableRow = std::vector<std::string>;

/// Builds text for a terminal. Whatever it is given stays text: control codes are taken out.
class Screen {
 public:
  explicit Screen(bool colour) : colour_(colour) {}

  void line(std::string_view text, Tone tone = Tone::kPlain);
  /// Breaks the text between words, to fit a usual terminal.
  void paragraph(std::string_view text, Tone tone = Tone::kPlain, std::size_t indent = 0);
  /// A blank line, unless the text starts here or has just had one.
  void gap();

  /// Indented, in aligned columns. `alignment` has an `l` or `r` for each column; an empty header is left
  /// out.
  void table(const TableRow& header, std::span<const TableRow> rows, std::string_view alignment);

  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

/// The last lines of every summary.
void list_written_files(std::span<const std::string> paths, Screen& screen);

}  // namespace ascendtool
