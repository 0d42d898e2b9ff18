#include <array>

#include "accuracy/report/modules/table_files.h"
#include "base/text/text.h"

#ifdef ASCENDTOOL_HAS_XLSX
#include <minizip/unzip.h>
#include <xlsxwriter.h>

namespace ascendtool::report::modules {
namespace {

using compare::modules::Status;

constexpr std::size_t kLongestText = 32'767;  // in a cell
constexpr double kNameWidth = 60;
constexpr double kUsualWidth = 16;
/// These are msprobe's colours, in the order of Status.
constexpr std::array<lxw_color_t, 4> kStatusColours{0xFFFFFF, 0xFFDC7F, 0xFF704D, 0xC7C7C7};

class Sheet {
 public:
  explicit Sheet(lxw_workbook* book)
      : sheet_(workbook_add_worksheet(book, "compare")),
        percentage_(workbook_add_format(book)),
        heading_(workbook_add_format(book)) {
    format_set_num_format(percentage_, "0.0000%");
    format_set_bold(heading_);
    for (std::size_t i = 1; i < kStatusColours.size(); ++i) {
      statuses_[i] = workbook_add_format(book);
      format_set_bg_color(statuses_[i], kStatusColours[i]);
    }
  }

  bool is_open() const { return sheet_ != nullptr; }

  void write_header(const std::vector<TableCell>& cells, std::size_t rows) {
    const auto last = static_cast<lxw_col_t>(cells.size() - 1);
    worksheet_set_column(sheet_, 0, 1, kNameWidth, nullptr);
    worksheet_set_column(sheet_, 2, last, kUsualWidth, nullptr);
    worksheet_freeze_panes(sheet_, 1, 1);
    worksheet_autofilter(sheet_, 0, 0, static_cast<lxw_row_t>(rows), last);
    write_cells(cells, heading_);
  }

  void write_row(const std::vector<TableCell>& cells, Status status) {
    write_cells(cells, statuses_[static_cast<std::size_t>(status)]);
  }

 private:
  /// A string cell is never a formula, whatever it starts with.
  void write_cells(const std::vector<TableCell>& cells, lxw_format* text_format) {
    lxw_col_t column = 0;
    for (const TableCell& cell : cells) {
      if (cell.number) {
        worksheet_write_number(sheet_, row_, column++, *cell.number,
                               cell.is_percentage ? percentage_ : nullptr);
      } else {
        worksheet_write_string(sheet_, row_, column++,
                               printable(std::string_view(cell.text).substr(0, kLongestText)).c_str(),
                               text_format);
      }
    }
    ++row_;
  }

  lxw_worksheet* sheet_;
  lxw_format* percentage_;
  lxw_format* heading_;
  std::array<lxw_format*, kStatusColours.size()> statuses_{};
  lxw_row_t row_ = 0;
};

struct BookFreer {
  void operator()(lxw_workbook* book) const { lxw_workbook_free(book); }
};

struct ArchiveCloser {
  void operator()(void* archive) const { unzClose(archive); }
};

/// libxlsxwriter ignores write errors in its temporary files, so on a full disk it packs a sheet that lacks
/// rows.
bool has_whole_sheet(const std::string& path, std::size_t rows) {
  constexpr std::string_view kRowEnd = "</row>";
  constexpr std::string_view kSheetEnd = "</worksheet>";
  const std::unique_ptr<void, ArchiveCloser> archive(unzOpen64(path.c_str()));
  if (!archive || unzLocateFile(archive.get(), "xl/worksheets/sheet1.xml", 1) != UNZ_OK ||
      unzOpenCurrentFile(archive.get()) != UNZ_OK)
    return false;
  std::array<char, 1 << 14> block;
  std::string text;  // what follows the last complete row
  std::size_t ended = 0;
  for (int size = 0; (size = unzReadCurrentFile(archive.get(), block.data(), block.size())) > 0;) {
    text.append(block.data(), static_cast<std::size_t>(size));
    for (std::size_t at = 0; (at = text.find(kRowEnd)) != std::string::npos; ++ended)
      text.erase(0, at + kRowEnd.size());
  }
  return ended == rows && text.ends_with(kSheetEnd);
}

}  // namespace

void require_workbooks() {}

void write_workbook(const Result& result, std::span<const RowPlace> rows, const std::string& path) {
  // Rows are spilled beside the result, as /tmp is small on many servers.
  std::string folder = path.substr(0, path.rfind('/'));
  lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = folder.data(), .use_zip64 = LXW_FALSE};
  std::unique_ptr<lxw_workbook, BookFreer> book(workbook_new_opt(path.c_str(), &options));
  if (!book) throw FileError(folder, "cannot start a workbook here");
  Sheet sheet(book.get());
  if (!sheet.is_open()) throw FileError(folder, "cannot start a workbook here");
  sheet.write_header(table_header(result), rows.size());
  for (const RowPlace row : rows)
    sheet.write_row(table_row(result, row), result[row.node].pairs[row.item].shown_status());
  if (const lxw_error error = workbook_close(book.release()); error != LXW_NO_ERROR) {
    fail_file(folder, "cannot write a workbook here: {}", lxw_strerror(error));
  }
  if (!has_whole_sheet(path, 1 + rows.size()))
    throw FileError(folder, "cannot write a whole workbook here; is the disk full?");
}

}  // namespace ascendtool::report::modules
#else
namespace ascendtool::report::modules {

void require_workbooks() {
  fail(
      "--xlsx: this ascendtool was built without libxlsxwriter; leave the flag out, or use the static "
      "release");
}

void write_workbook(const Result&, std::span<const RowPlace>, const std::string&) { require_workbooks(); }

}  // namespace ascendtool::report::modules
#endif
