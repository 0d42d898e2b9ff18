#include "base/report/screen.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::size_t kParagraphWidth = 100;
/// A longer cell, such as the name of a fused operator, shifts only its own row, and does not widen the whole
/// table.
constexpr std::size_t kWidestColumn = 64;
constexpr std::size_t kFilesListed = 8;

/// The codes are in the order of Tone.
constexpr std::array<std::string_view, 6> kAnsiCodes{"", "1", "2", "1;32", "1;33", "1;31"};

/// Chinese, Japanese and Korean characters take two cells.
std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0) != 0x80) width += byte >= 0xE3 ? 2 : 1;
  }
  return width;
}

std::string aligned_row(const TableRow& row, const std::vector<std::size_t>& widths,
                        std::string_view alignment) {
  std::string text;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const std::string padding(widths[i] - std::min(widths[i], display_width(row[i])), ' ');
    text += "  " + (alignment[i] == 'r' ? padding + row[i] : row[i] + padding);
  }
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

void Screen::line(std::string_view text, Tone tone) {
  if (colour_ && tone != Tone::kPlain) {
    text_ += fmt::format("\x1b[{}m{}\x1b[0m\n", kAnsiCodes[static_cast<std::size_t>(tone)], printable(text));
  } else {
    text_ += printable(text) + "\n";
  }
}

void Screen::paragraph(std::string_view text, Tone tone, std::size_t indent) {
  const std::string margin(indent, ' ');
  const std::size_t width = kParagraphWidth - indent;
  while (text.size() > width) {
    std::size_t space = text.rfind(' ', width);
    if (space == std::string_view::npos) space = text.find(' ');
    if (space == std::string_view::npos) break;
    line(margin + std::string(text.substr(0, space)), tone);
    text.remove_prefix(space + 1);
  }
  line(margin + std::string(text), tone);
}

void Screen::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Screen::table(const TableRow& header, std::span<const TableRow> rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  const auto widen = [&](const TableRow& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(display_width(row[i]), kWidestColumn));
    }
  };
  widen(header);
  std::ranges::for_each(rows, widen);
  if (!header.empty()) line(aligned_row(header, widths, alignment), Tone::kFaint);
  for (const TableRow& row : rows) line(aligned_row(row, widths, alignment));
}

void list_written_files(std::span<const std::string> paths, Screen& screen) {
  if (paths.empty()) return;
  screen.gap();
  const std::size_t listed = paths.size() > kFilesListed + 1 ? kFilesListed : paths.size();
  for (const std::string& path : paths.first(listed)) screen.line("Wrote " + path);
  if (listed < paths.size()) screen.line(fmt::format("and {} more files", paths.size() - listed));
}

}  // namespace ascendtool
