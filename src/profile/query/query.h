#pragma once

#include <functional>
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
  /// `where_to_look` ends the error for a name that is unlike all that there are. Throws a FileError.
  explicit Queries(const std::string& store_path, std::string where_to_look = "");

  /// Why tables may lack rows; empty if they do not.
  const std::string& caveat() const { return caveat_; }

  /// It must not outlive this. Throws an Error unless the text is one statement that only reads.
  sql::Statement prepare(const std::string& text);

  /// A running statement asks it often, and fails once it says so.
  void stop_when(std::function<bool()> is_time);
  /// Statements fail that would make a longer text or blob.
  void limit_cells(int most_bytes);
  /// Whether anyone has begun to change the catalogue, which cannot end while a statement runs.
  bool is_writer_waiting() { return store_.catalogue().is_being_written(); }

  std::vector<TableListing> tables();

 private:
  [[noreturn]] void fail_preparing();

  Store store_;
  std::string where_to_look_;
  std::string caveat_;
  std::function<bool()> is_time_to_stop_;
  VirtualTables virtual_tables_;
};

}  // namespace ascendtool::profile
