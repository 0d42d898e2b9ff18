#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/modules/result.h"
#include "base/parallel/workers.h"

namespace ascendtool::report::modules {

/// Holds the JSON of a result's `Payload` in src/web/graph/data.ts. It can have hundreds of megabytes, so its
/// pieces are never joined.
struct Payload {
  std::vector<std::string> pieces;

  std::size_t size() const;
};

Payload payload_of(const compare::modules::Result& result, Workers& workers);

/// Returns the letter that the page has for a status.
char status_letter(compare::modules::Status status);

/// Returns each node's position in the page's columns.
mapping::NodeValues<mapping::NodeId> page_positions(const mapping::ModuleTree& tree);

}  // namespace ascendtool::report::modules
