#pragma once

#include <optional>
#include <string>

#include "accuracy/compare/modules/result.h"
#include "accuracy/mapping/modules/name_mapping.h"
#include "base/parallel/job.h"

namespace ascendtool::compare::modules {

/// Matches the nodes and items of every result in the way that the request asks for.
class Matcher {
 public:
  /// Reads the mapping files. Throws a FileError.
  explicit Matcher(const Request& request);

  /// Settles what depends on the models, by the first pair of dumps; infers the mapping, if that was asked
  /// for.
  void prepare(const Result& first, Job& job);

  /// Safe on any thread.
  void match(Result& result, Workers& workers) const;

  /// Takes note of the rules that a result used, to warn in the end of those that none did.
  void see_use(const Result& result);
  void warn_of_idle_rules(Job& job) const;

  /// Nothing unless nodes are matched by scope.
  const std::optional<mapping::LayerMapping>& layer_mapping() const { return layers_; }

 private:
  void suggest(const Result& first, Job& job);

  const Request& request_;
  mapping::NameMapping names_;
  mapping::MappingKeys unseen_keys_;
  std::optional<mapping::MappingFile> layer_file_;
  mapping::MappingUse layer_use_;
  std::optional<mapping::LayerMapping> layers_;
};

}  // namespace ascendtool::compare::modules
