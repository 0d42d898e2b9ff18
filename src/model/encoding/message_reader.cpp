#include "model/encoding/message_reader.h"

#include "base/error.h"

namespace ascendtool::model {

void MessageReader::fail_over_limit(const Limit& limit) const {
  fail_file(path_, "has more than the limit of {} {}, which no real model has; is it damaged?", limit.most,
            limit.what);
}

}  // namespace ascendtool::model
