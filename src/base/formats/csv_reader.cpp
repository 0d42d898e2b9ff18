#include "base/formats/csv_reader.h"

#include <algorithm>
#include <map>

#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr std::string_view kDeclaration = "sep=";  // Excel's first line
constexpr std::size_t kRecordsToSniff = 50;
constexpr std::size_t kBytesToSniff = 1 << 16;

/// How many of the first records share one width above a single cell.
std::size_t regularity(CsvReader& sample) {
  std::map<std::size_t, std::size_t> records_by_width;
  std::size_t best = 0;
  for (std::size_t count = 0; count < kRecordsToSniff && sample.next(); ++count) {
    if (sample.cells().size() > 1) best = std::max(best, ++records_by_width[sample.cells().size()]);
  }
  return best;
}

}  // namespace

CsvReader::CsvReader(const std::string& path) : text_(read_text_file(path)) {
  if (text_.starts_with(kDeclaration) && text_.find_first_of("\r\n") == kDeclaration.size() + 1) {
    separator_ = text_[kDeclaration.size()];
    at_ = kDeclaration.size() + 1;
  } else {
    separator_ = guess_separator();
  }
}

CsvReader::CsvReader(std::string text, char separator) : text_(std::move(text)), separator_(separator) {}

char CsvReader::guess_separator() const {
  const std::string_view start = std::string_view(text_).substr(0, kBytesToSniff);
  char best = kSeparators.front();
  std::size_t best_regularity = 0;
  for (const char separator : kSeparators) {
    if (start.find(separator) == std::string_view::npos) continue;
    CsvReader sample(std::string(start), separator);
    if (const std::size_t found = regularity(sample); found > best_regularity) {
      best = separator;
      best_regularity = found;
    }
  }
  return best;
}

bool CsvReader::next() {
  while (at_ < text_.size()) {
    record_line_ = line_++;
    cells_.assign(1, take_cell());
    while (take(separator_)) cells_.push_back(take_cell());
    take('\r');
    take('\n');
    if (has_unclosed_quote_ || !std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

bool CsvReader::is_at_last_record() const {
  return text_.find_first_not_of(std::string(" \t\r\n") + separator_, at_) == std::string::npos;
}

bool CsvReader::take(char c) {
  if (at_ == text_.size() || text_[at_] != c) return false;
  ++at_;
  return true;
}

std::string_view CsvReader::take_cell() {
  while (take(' ')) {
  }
  char* const start = text_.data() + at_;
  char* const quoted_end = take('"') ? take_quoted(start) : start;
  char* const rest = text_.data() + at_;
  char* const rest_end = std::find_if(rest, text_.data() + text_.size(),
                                      [this](char c) { return c == separator_ || c == '\r' || c == '\n'; });
  at_ += static_cast<std::size_t>(rest_end - rest);
  return trim({start, quoted_end == rest ? rest_end : std::copy(rest, rest_end, quoted_end)});
}

/// Moves the text between the quotes to `out`, and returns its end.
char* CsvReader::take_quoted(char* out) {
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    if (c == '"' && !take('"')) return out;
    if (c == '\n') ++line_;
    *out++ = c;
  }
  has_unclosed_quote_ = true;
  return out;
}

}  // namespace ascendtool
