#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/record.h"

// A helper sends one Greeting, and then a Reply for each Order. An Order without items dismisses it.

namespace ascendtool {

/// What the processes of a job should have in common, and where this one runs.
struct Identity {
  std::string version;
  std::string simd_target;
  std::string host;
};

/// Its first field must stay the first, so that another version can be named.
struct Greeting {
  Identity identity;
  unsigned threads = 0;
  std::optional<std::string> failure;  ///< why it cannot help
};

/// For one thread.
struct Order {
  std::size_t bundle = 0;
  std::vector<std::string> items;
};

struct Reply {
  std::size_t bundle = 0;
  std::vector<std::string> results;
  std::optional<std::string> failure;  ///< in place of them
};

ASCENDTOOL_ALL_FIELDS(Identity, version, simd_target, host)
ASCENDTOOL_ALL_FIELDS(Greeting, identity, threads, failure)
ASCENDTOOL_ALL_FIELDS(Order, bundle, items)
ASCENDTOOL_ALL_FIELDS(Reply, bundle, results, failure)

struct AnotherProcess {
  [[noreturn]] static void fail() {
    ascendtool::fail("the MPI ranks do not understand each other; run one ascendtool command on all of them");
  }
};

template <class Item>
Item decode_message(std::string_view bytes) {
  return decode_record<Item, AnotherProcess>(bytes);
}

}  // namespace ascendtool
