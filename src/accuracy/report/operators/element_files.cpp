#include "accuracy/report/operators/element_files.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "accuracy/dump/dump_folder.h"
#include "accuracy/dump/formats/npy.h"
#include "accuracy/dump/output_folder.h"
#include "accuracy/report/operators/tables.h"
#include "base/io/audience.h"
#include "base/io/folder.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report::operators {
namespace {

using compare::operators::ElementListing;

constexpr std::size_t kMaxIntegerLength = 20;
constexpr std::size_t kFlushBytes = 1 << 18;

constexpr std::string_view kArrayEnding = ".npy";
constexpr std::string_view kSummaryEnding = "_summary.txt";
constexpr std::string_view kAbsoluteEnding = "_absolute_error_topn.csv";
constexpr std::string_view kRelativeEnding = "_relative_error_topn.csv";

char* write_error(char* out, double error) {
  if (std::isfinite(error)) return write_fixed6(out, error);
  *out = '-';
  return out + 1;
}

/// Writes numbers quickly if most are one more than the last, by increasing the last digit of their text.
class CountingWriter {
 public:
  /// `out` has room for kMaxIntegerLength characters. Returns the end.
  char* write(char* out, std::int64_t number) {
    if (number != next_) set(number);
    std::memcpy(out, digits_.data(), digits_.size());
    out += length_;
    advance();
    return out;
  }

 private:
  void set(std::int64_t number) {
    next_ = number;
    length_ = std::to_chars(digits_.begin(), digits_.end(), number).ptr - digits_.data();
  }

  void advance() {
    ++next_;
    if (digits_[length_ - 1] == '9') return set(next_);
    ++digits_[length_ - 1];
  }

  std::int64_t next_ = 0;
  std::array<char, kMaxIntegerLength> digits_{'0'};
  std::ptrdiff_t length_ = 1;
};

char* append(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

/// The tab keeps a spreadsheet from cutting the six decimals short.
char* write_values(char* out, const metrics::ElementPair& element) {
  // After a ReLU, about half of all lines are this one.
  if ((std::bit_cast<std::uint64_t>(element.target) | std::bit_cast<std::uint64_t>(element.golden)) == 0)
    return append(out, ",0.000000\t,0.000000\t,0.000000\t,-\t\n");
  out = write_fixed6(append(out, ","), element.target);
  out = write_fixed6(append(out, "\t,"), element.golden);
  out = write_error(append(out, "\t,"), element.absolute_error());
  out = write_error(append(out, "\t,"), element.relative_error());
  return append(out, "\t\n");
}

/// Writes a CSV with a line for each element. A tensor has millions, so lines are put together in place, and
/// all coordinates but the last are kept as text from one line to the next.
class ElementCsv {
 public:
  ElementCsv(const ElementListing& listing, OutputFile& file)
      : grid_(listing.grid),
        file_(file),
        buffer_(kFlushBytes + (grid_.size() + 1) * (kMaxIntegerLength + 1) + 4 * (kMaxFixedLength + 2)),
        end_(buffer_.data()) {
    file_.write(fmt::format("Index,{},NPUDump,GroundTruth,AbsoluteError,RelativeError\n", listing.axes));
  }

  void add(const metrics::ElementPair& element) {
    if (element.index < line_start_ || element.index >= line_start_ + grid_.back()) move_to(element.index);
    char* const coordinates = append(index_.write(end_, element.index), leading_coordinates_);
    end_ = write_values(last_coordinate_.write(coordinates, element.index - line_start_), element);
    if (static_cast<std::size_t>(end_ - buffer_.data()) >= kFlushBytes) flush();
  }

  void flush() {
    file_.write({buffer_.data(), end_});
    end_ = buffer_.data();
  }

 private:
  void move_to(std::int64_t index) {
    const Shape coordinates = coordinates_of(index, grid_);
    line_start_ = index - coordinates.back();
    leading_coordinates_ = ",";
    for (const std::int64_t coordinate : std::span(coordinates).first(coordinates.size() - 1)) {
      leading_coordinates_.append(std::to_string(coordinate)) += ' ';
    }
  }

  const Shape& grid_;
  OutputFile& file_;
  std::vector<char> buffer_;
  char* end_;
  std::int64_t line_start_ = -grid_.back();  // the index at which the last coordinate was 0
  CountingWriter index_;
  std::string leading_coordinates_;
  CountingWriter last_coordinate_;
};

void write_range(const ElementListing& listing, const metrics::ElementReader& reader, std::int64_t start,
                 std::int64_t count, OutputFile& file) {
  ElementCsv csv(listing, file);
  reader.visit(start, count,
               [&](std::int64_t first, std::span<const double> target, std::span<const double> golden) {
                 for (std::size_t i = 0; i < target.size(); ++i)
                   csv.add({first + static_cast<std::int64_t>(i), target[i], golden[i]});
               });
  csv.flush();
}

void write_top(const ElementListing& listing, const std::vector<metrics::ElementPair>& elements,
               OutputFile& file) {
  ElementCsv csv(listing, file);
  for (const metrics::ElementPair& element : elements) csv.add(element);
  csv.flush();
}

std::string summary_text(const mapping::Row& row, const ElementListing& listing) {
  const auto names = [](const std::string& label) {
    return printable(replace_all(label_or_star(label), ",", " "));
  };
  return fmt::format(
      "TotalCount:{}\nNPUDump:{}\nGroundTruth:{}\nFormat:{}\nMinAbsoluteError:{}\nMaxAbsoluteError:{}\n"
      "MinRelativeError:{}\nMaxRelativeError:{}\n",
      element_count(listing.grid), names(row.target_label), names(row.golden_label), listing.axes,
      fixed6(listing.absolute.least), fixed6(listing.absolute.greatest), fixed6(listing.relative.least),
      fixed6(listing.relative.greatest));
}

bool is_file_of(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  const std::string_view ending = name.substr(prefix.size());
  const bool is_numbered = ending.starts_with('_') && ending.ends_with(".csv") &&
                           is_digits(ending.substr(1, ending.rfind('.') - 1));
  return is_numbered || ending == kArrayEnding || ending == kSummaryEnding || ending == kAbsoluteEnding ||
         ending == kRelativeEnding;
}

/// `conv_output_0.npy` is the name of our array, and also one of the names of that tensor's golden.
void protect_inputs(const mapping::Row& row, const std::string& array_path) {
  for (const std::string* input : {&row.target_path, &row.golden_path}) {
    if (is_same_file(array_path, *input)) {
      fail("-op {}: its result would replace the input {}; choose another folder with -out",
           row.operator_name, *input);
    }
  }
}

/// Returns who may read one side. If that was joined from shards, `path` is only the first of them.
Audience audience_of_side(const std::string& path, const Storage& storage, AudienceFinder& finder) {
  if (storage.size() > 0 && !storage.file() && storage.memory() == nullptr) {
    const dump::DumpFolder folder(parent_of(path), {});
    for (const dump::DumpEntry& entry : folder.dumps()) {
      if (file_name_of(entry.paths.front()) == file_name_of(path)) return finder.of_all(entry.paths);
    }
  }
  return finder.of(path);
}

struct PlannedFile {
  std::string ending;
  std::function<void(OutputFile&)> write;
};

/// The first of the files is the summary.
std::vector<PlannedFile> plan_files(const mapping::Row& row, const ElementListing& listing,
                                    const metrics::ElementReader& reader, const ElementFileOptions& options) {
  std::vector<PlannedFile> files{
      {std::string(kSummaryEnding), [&](OutputFile& file) { file.write(summary_text(row, listing)); }},
      {std::string(kAbsoluteEnding),
       [&](OutputFile& file) { write_top(listing, listing.top_absolute, file); }},
      {std::string(kRelativeEnding),
       [&](OutputFile& file) { write_top(listing, listing.top_relative, file); }},
      {std::string(kArrayEnding), [&](OutputFile& file) { dump::write_npy(listing.target, file); }}};
  for (std::int64_t first = 0; options.lists_every_element && first < reader.count();
       first += options.lines_per_file) {
    const std::int64_t count = std::min(options.lines_per_file, reader.count() - first);
    files.push_back({fmt::format("_{}.csv", first), [&, first, count](OutputFile& file) {
                       write_range(listing, reader, first, count, file);
                     }});
  }
  return files;
}

}  // namespace

std::vector<std::string> write_element_files(const mapping::Row& row, const ElementListing& listing,
                                             const ElementFileOptions& options, const std::string& folder,
                                             Job& job) {
  const mapping::Port port = row.port.value_or(mapping::Port{});
  const std::string prefix =
      fmt::format("{}_{}_{}", replace_all(row.operator_name, "/", "_"), port.word(), port.index);
  protect_inputs(row, join_path(folder, prefix + std::string(kArrayEnding)));
  OutputFolder output(folder, "simple_op_mapping.csv");
  output.remove_files([&](std::string_view name) { return is_file_of(name, prefix); });

  const metrics::ElementReader reader(listing.target, listing.golden);
  const std::vector<PlannedFile> planned = plan_files(row, listing, reader, options);
  AudienceFinder finder(folder);
  Audience audience = audience_of_side(row.target_path, listing.target.storage, finder);
  audience &= audience_of_side(row.golden_path, listing.golden.storage, finder);
  const auto write = [&](std::size_t i) {
    OutputFile file(folder, audience);
    planned[i].write(file);
    return file.publish(output.fitting_name(prefix + planned[i].ending));
  };
  std::vector<std::string> paths;
  try {
    // The summary is written last, so a listing without one is known to have been interrupted.
    paths = job.workers.map(planned.size() - 1, [&](std::size_t i) { return write(i + 1); }, job.progress);
    paths.insert(paths.begin(), write(0));
  } catch (const FileError&) {
    // The files that were written would be mistaken for the whole listing.
    output.remove_files([&](std::string_view name) { return is_file_of(name, prefix); });
    throw;
  }
  if (const std::optional<std::string> list = output.write_list(audience)) paths.push_back(*list);
  return paths;
}

std::string error_text(double error) { return std::isfinite(error) ? fixed6(error) : "-"; }

}  // namespace ascendtool::report::operators
