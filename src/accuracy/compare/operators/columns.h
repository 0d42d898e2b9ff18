#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/compare/operators/request.h"
#include "accuracy/mapping/operators/row.h"
#include "accuracy/metrics/metric_table.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::operators {

using mapping::Row;

/// A column holds a built-in metric, or the result of a plug-in.
struct Column {
  std::string name;
  const metrics::Metric* metric = nullptr;  ///< null for a plug-in
  std::size_t plugin_cell = 0;

  /// Returns the row's cell, which is `NaN` if the row has no metrics.
  std::string text(const Row& row) const;
  /// Returns the value that gates judge. It is not rounded, and leaves out the non-finite values that both
  /// sides share. It is empty where the cell holds a convention that says nothing about the values.
  std::optional<double> value(const metrics::Measurement& measurement,
                              const std::vector<std::string>& plugin_cells) const;
};

/// Knows which metrics are shown, and which must be computed for them and for the gates.
class Columns {
 public:
  struct PluginUse {
    std::string name;
    plugin::AlgorithmOptions options;
  };

  Columns() = default;
  /// Reads -alg and -a. Throws an Error.
  Columns(const Request& request, std::vector<std::string> plugin_names, Job& job);

  /// Finds a column by its name in any letter case, or by its number. It will be computed even if it is not
  /// shown.
  std::optional<Column> require(std::string_view name);
  /// Returns a column that `require` has found before, given its proper name.
  const Column& required(const std::string& name) const { return required_.at(name); }

  /// Returns the names of all columns that could be asked for.
  std::vector<std::string> known_names() const;

  const std::vector<Column>& shown() const { return shown_; }
  /// Returns null unless the column is shown.
  const Column* find_shown(std::string_view name) const;
  /// They are in the order of a row's `plugin_cells`.
  const std::vector<PluginUse>& plugins() const { return plugins_; }
  bool needs_kullback_leibler() const { return needs_kullback_leibler_; }

 private:
  std::optional<std::string> proper_name(std::string_view name) const;
  bool show(std::string_view name);
  void read_algorithms(const std::vector<std::string>& words, Job& job);
  void read_options(const std::string& text, Job& job);

  std::vector<std::string> plugin_names_;
  std::map<std::string, plugin::AlgorithmOptions> options_;
  std::map<std::string, Column> required_;
  std::vector<Column> shown_;
  std::vector<PluginUse> plugins_;
  bool needs_kullback_leibler_ = false;
};

}  // namespace ascendtool::compare::operators
