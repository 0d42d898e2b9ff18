#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "profile/query/virtual_tables.h"

namespace ascendtool::profile {

struct TableListing {
  std::string name;
  std::vector<std::string> columns;
};

/// Read-only SQL over all entries of a store.
class Queries {
 public:
  /// Throws a FileError.
  explicit Queries(const std::string& store_path);

  /// Why tables may lack rows; empty if they do not.
  const std::string& caveat() const { return caveat_; }

  /// It must not outlive this. Throws an Error unless the text is one statement that only reads.
  sql::Statement prepare(const std::string& text);

  /// Statements fail once it is true. It must outlive them.
  void stop_when(const std::atomic<bool>& is_cancelled);

  std::vector<TableListing> tables();

 private:
  [[noreturn]] void fail_preparing();

  Store store_;
  std::string caveat_;
  VirtualTables virtual_tables_;
};

}  // namespace ascendtool::profile
