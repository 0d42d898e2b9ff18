#pragma once

#include <functional>
#include <string>
#include <vector>

#include "profile/query/catalogue_snapshot.h"
#include "profile/query/virtual_tables.h"

namespace ascendtool::profile {

struct TableListing {
  std::string name;
  std::vector<std::string> columns;
};

/// Runs read-only SQL over all captures of a store, as it was when this object was made. It keeps no writer
/// waiting.
class Queries {
 public:
  /// `where_to_look` is added to the error for an unknown name that resembles no known one. Throws a
  /// FileError.
  explicit Queries(const std::string& store_path, std::string where_to_look = "");

  /// Says why tables may lack rows. It is empty if the store is complete.
  const std::string& caveat() const { return caveat_; }

  /// The statement must not outlive this object. Throws an Error unless the text is one statement that only
  /// reads.
  sql::Statement prepare(const std::string& text);

  /// A running statement calls `should_stop` often, and fails once that returns true.
  void stop_when(std::function<bool()> should_stop);
  /// A statement fails if it would make a text or blob that is longer than this.
  void limit_cells(int max_bytes);

  std::vector<TableListing> tables();

 private:
  [[noreturn]] void fail_preparing();

  Store store_;
  CatalogueSnapshot snapshot_;
  std::string where_to_look_;
  std::string caveat_;
  std::function<bool()> should_stop_;
  VirtualTables virtual_tables_;
};

}  // namespace ascendtool::profile
