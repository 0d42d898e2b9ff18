#include "fusion/timings.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_set>

#include "base/formats/csv_table.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "fusion/input_paths.h"
#include "profile/read/text_tables.h"

namespace ascendtool::fusion {
namespace {

/// Returns the headers that `profile-import` accepts for a column of the kernel table.
CsvNames kernel_headers(std::string_view column) {
  const profile::TableSchema& schema = profile::schema_of(profile::Table::kKernel);
  return profile::headers_of(schema.columns[schema.index(column)]);
}

/// Opens an `op_summary*.csv` or a `kernel_details*.csv`. It has one row for each time that an operator ran.
struct KernelTable {
  /// Throws a FileError.
  explicit KernelTable(const std::string& path)
      : rows(path, {kernel_headers("name"), kernel_headers("dur_ns")}),
        name(rows.find(kernel_headers("name"))),
        duration_us(rows.find(kernel_headers("dur_ns"))) {}

  CsvTable rows;
  CsvColumn name;
  CsvColumn duration_us;
};

using profile::kCorePrefixes;
using profile::Pipe;

/// The older chips that run compiled models have no FixPipe, which is the last.
constexpr auto kPipes = std::span(profile::kPipes).first<profile::kPipes.size() - 1>();
constexpr std::size_t kRatioColumns = kPipes.size() * kCorePrefixes.size();

/// This is eleven days. A longer duration cannot be a real measurement, and sums of shorter ones cannot
/// overflow.
constexpr double kLongestDurationUs = 1e12;

struct Mean {
  double sum = 0;
  std::size_t count = 0;

  void add(std::optional<double> value) {
    sum += value.value_or(0);
    count += value ? 1 : 0;
  }
  double value() const { return count == 0 ? 0 : sum / static_cast<double>(count); }
};

struct Samples {
  Mean duration_us;
  std::array<Mean, kRatioColumns> ratios;  ///< ordered by pipe, and then by prefix

  bool has_ratios() const {
    return std::ranges::any_of(ratios, [](const Mean& ratio) { return ratio.count > 0; });
  }

  Timing timing() const {
    const auto* const busiest = std::ranges::max_element(ratios, {}, &Mean::value);
    return {duration_us.value(), busiest->value(),
            kPipes[(busiest - ratios.begin()) / kCorePrefixes.size()].work};
  }
};

/// Returns the columns in the order of `Samples::ratios`.
std::vector<CsvColumn> ratio_columns(const CsvTable& table, std::set<std::string>& missing) {
  std::vector<CsvColumn> columns;
  for (const Pipe& pipe : kPipes) {
    bool is_found = false;
    for (const std::string_view prefix : kCorePrefixes) {
      const std::string name = fmt::format("{}{}_ratio", prefix, pipe.word);
      // The Ascend 310B has mac_exe_ratio for mac_ratio, and so on.
      columns.push_back(table.find({name, replace_all(name, "_ratio", "_exe_ratio")}));
      is_found = is_found || columns.back();
    }
    if (!is_found) missing.insert(fmt::format("{}_ratio", pipe.word));
  }
  return columns;
}

class SampleCollector {
 public:
  explicit SampleCollector(const model::Model& model) {
    for (const model::Graph& graph : model.graphs) {
      for (const model::Operator& op : graph.operators) names_.insert(op.name);
    }
  }

  /// Throws a FileError. For a truncated file, it first adds the rows before the cut.
  void read(const std::string& path, Timings& timings) {
    KernelTable table(path);
    const std::vector<CsvColumn> ratios = ratio_columns(table.rows, timings.missing_ratios);
    has_read_any_ = true;
    std::size_t bad_durations = 0;
    std::string first_bad;
    while (table.rows.next_row()) {
      if (!add_row(table, ratios) && bad_durations++ == 0)
        first_bad = fmt::format("line {}: the duration is '{}'", table.rows.line(),
                                table.rows.text(table.duration_us));
    }
    if (bad_durations > 0) {
      timings.warnings.push_back(fmt::format("{}: {}, which is no number of microseconds; left out {}", path,
                                             first_bad, count_of(bad_durations, "such cell")));
    } else if (table.rows.bad_cell_count() > 0) {
      timings.warnings.push_back(fmt::format("{}: {}, which is no number; left out {}", path,
                                             table.rows.first_bad_cell(),
                                             count_of(table.rows.bad_cell_count(), "such cell")));
    }
    if (const std::string left_out = table.rows.left_out_warning(); !left_out.empty())
      timings.warnings.push_back(fmt::format("{}: {}", path, left_out));
    if (table.rows.is_truncated())
      fail_file(path, "is truncated at line {}; the rows before it were used", table.rows.line());
  }

  bool has_read_any() const { return has_read_any_; }
  const std::string& unknown_name() const { return unknown_name_; }
  const std::unordered_map<std::string_view, Samples>& samples() const { return samples_; }

 private:
  /// Returns false if the duration is neither a number nor marked as missing.
  bool add_row(const KernelTable& table, const std::vector<CsvColumn>& ratios) {
    const auto name = names_.find(table.rows.text(table.name));
    if (name == names_.end()) {
      if (unknown_name_.empty()) unknown_name_ = table.rows.text(table.name);
      return true;
    }
    Samples& samples = samples_[*name];
    std::optional<double> duration_us = table.rows.real(table.duration_us);
    if (duration_us < 0 || duration_us > kLongestDurationUs) duration_us.reset();
    samples.duration_us.add(duration_us);
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      if (ratios[i]) samples.ratios[i].add(table.rows.real(ratios[i]));
    }
    return duration_us || !table.rows.has_value(table.duration_us);
  }

  std::unordered_set<std::string_view> names_;
  std::unordered_map<std::string_view, Samples> samples_;
  std::string unknown_name_;
  bool has_read_any_ = false;
};

[[noreturn]] void fail_unread(const std::string& path, std::span<const FileError> causes) {
  if (causes.front().path() != path) fail_with_causes(path + ": no profile could be read:", causes);
  if (contains(causes.front().cause(), kSaveAsUtf8)) throw FileError(path, causes.front().cause());
  const std::string hint = suggest_kernel_table(path);
  fail_file(
      path, "{}{}", causes.front().cause(),
      hint.empty() ? "; --profile takes an op_summary or kernel_details CSV, or a folder above one" : hint);
}

}  // namespace

std::optional<Timing> Timings::of(const model::Operator& op) const {
  const auto found = by_name.find(op.name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

Timings read_timings(const std::string& path, const model::Model& model, Job& job) {
  Timings timings;
  SampleCollector collector(model);
  for (const std::string& table : find_kernel_tables(path, timings.unreadable, job)) {
    job.explain("reading " + table);
    try {
      collector.read(table, timings);
    } catch (const FileError& error) {
      timings.unreadable.push_back(error);
    }
  }
  if (!collector.has_read_any()) fail_unread(path, timings.unreadable);
  if (collector.samples().empty() && collector.unknown_name().empty())
    throw FileError(path, "has no row with the name of an operator");
  if (collector.samples().empty()) {
    fail_file(
        path,
        "no row names an operator of the model (the first names {}); is it the profile of another model?",
        printable(collector.unknown_name()));
  }
  for (const auto& [name, samples] : collector.samples()) {
    if (samples.duration_us.count > 0) timings.by_name.emplace(name, samples.timing());
    timings.has_ratios = timings.has_ratios || samples.has_ratios();
  }
  if (timings.by_name.empty())
    timings.warnings.push_back(path +
                               ": gives no operator of the model a duration, so the ranking is by bytes");
  return timings;
}

}  // namespace ascendtool::fusion
