#include "graph/encoding/message_reader.h"

#include "base/error.h"

namespace ascendtool::graph {

void MessageReader::fail_past(const Limit& limit) const {
  fail_file(path_, "has more than the limit of {} {}, which no real model has; is it damaged?", limit.most,
            limit.what);
}

}  // namespace ascendtool::graph
