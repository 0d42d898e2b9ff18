#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/compare/row.h"
#include "accuracy/metrics/metric_table.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

/// A built-in metric, or a plug-in's.
struct Column {
  std::string name;
  const metrics::Metric* metric = nullptr;  ///< null for a plug-in
  std::size_t plugin_cell = 0;

  /// The cell of a row with metrics.
  std::string text(const Row& row) const;
  /// What gates judge in a row with metrics: unrounded, and without the non-finite values that both sides
  /// share.
  double value(const Row& row) const;
};

/// The metrics to show, and all that must be computed for them and for the gates.
class Columns {
 public:
  struct PluginUse {
    std::string name;
    plugin::AlgorithmOptions options;
  };

  Columns() = default;
  /// Reads -alg and -a. Throws an Error.
  Columns(const Request& request, std::vector<std::string> plugin_names, Job& job);

  /// The column of that name, in any letter case, or of that number. It will be computed, whether shown or
  /// not.
  std::optional<Column> require(std::string_view name);
  /// Of every column that could be asked for.
  std::vector<std::string> known_names() const;

  const std::vector<Column>& shown() const { return shown_; }
  /// Null unless it is shown.
  const Column* find_shown(std::string_view name) const;
  /// In the order of a row's `plugin_cells`.
  const std::vector<PluginUse>& plugins() const { return plugins_; }
  bool needs_kullback_leibler() const { return needs_kullback_leibler_; }

 private:
  std::optional<std::string> proper_name(std::string_view name) const;
  bool show(std::string_view name);
  void read_algorithms(const std::vector<std::string>& words, Job& job);
  void read_options(const std::string& text, Job& job);

  std::vector<std::string> plugin_names_;
  std::map<std::string, plugin::AlgorithmOptions> options_;
  std::vector<Column> shown_;
  std::vector<PluginUse> plugins_;
  bool needs_kullback_leibler_ = false;
};

}  // namespace ascendtool::compare
