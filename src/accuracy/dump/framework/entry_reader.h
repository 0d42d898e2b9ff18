#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "accuracy/dump/framework/framework_dump.h"
#include "base/formats/json.h"

namespace ascendtool::dump {

/// Flattens the members of dump.json's `data` into entries.
class EntryReader {
 public:
  /// The dumper of graph mode writes no construct.json, and null for a statistic that is not finite.
  EntryReader(std::string path, bool may_be_graph_mode)
      : path_(std::move(path)), may_be_graph_mode_(may_be_graph_mode) {}

  /// Throws a FileError if the entry exceeds a limit.
  Entry read(NameId id, std::string_view name, const JsonValue& value);

  /// A tensor can have both a file and a checksum, and the mode that decides between them is known only at
  /// the end of the dump. Until this is called, the text of such an item holds both.
  void keep_checksums_or_files(DumpMode mode, std::vector<Entry>& entries) const;

  std::shared_ptr<const ItemForms> forms() const { return forms_; }
  bool saw_checksum() const { return saw_checksum_; }

 private:
  void add_gradients(const JsonValue& parameters);
  void add_group(const JsonValue& value, ItemGroup group, std::string_view prefix);
  void flatten(const JsonValue& value, std::size_t depth);
  void flatten_as(std::string_view key, const JsonValue& value, std::size_t depth);
  void add_item(const JsonValue& value, bool nested);
  void read_tensor(const JsonValue& value, Item& item);
  void read_statistics(const JsonValue& value, Item& item) const;
  void read_scalar(const JsonValue& value, Item& item);
  const ItemForm* stored_form();

  std::string path_;
  bool may_be_graph_mode_;
  bool saw_checksum_ = false;
  std::shared_ptr<ItemForms> forms_ = std::make_shared<ItemForms>();
  std::unordered_map<std::string, const ItemForm*> form_by_key_;
  // These two describe the entry that is being read.
  std::string_view name_;
  JsonValue entry_value_;
  // These are reused from item to item, to avoid allocations.
  Entry entry_;
  ItemForm form_;
  std::string key_;
};

}  // namespace ascendtool::dump
