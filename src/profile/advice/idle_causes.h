#pragma once

#include <string_view>

#include "profile/scan/idle_time.h"

namespace ascendtool::profile {

struct IdleWording {
  std::string_view word;
  std::string_view label;  ///< the name of the step's part
  std::string_view title;
  std::string_view relation;  ///< how the idle time lies to its operators: in, before or after them
  std::string_view npu_remedy;
  std::string_view gpu_remedy = npu_remedy;
};

const IdleWording& wording_of(IdleCause cause);

}  // namespace ascendtool::profile
