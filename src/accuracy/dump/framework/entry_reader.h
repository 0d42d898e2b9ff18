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
  /// With `null_is_nan`, a null statistic of a float tensor is taken to be one that was not finite.
  EntryReader(std::string path, bool null_is_nan) : path_(std::move(path)), null_is_nan_(null_is_nan) {}

  /// Throws a FileError for what is past a limit.
  Entry read(NameId id, std::string_view name, const JsonValue& value);

  std::shared_ptr<const ItemForms> forms() const { return forms_; }
  bool saw_checksum() const { return saw_checksum_; }

 private:
  void add_gradients(const JsonValue& parameters);
  void add_group(const JsonValue& value, ItemGroup group, std::string_view word);
  void flatten(const JsonValue& value, std::size_t depth);
  void flatten_as(std::string_view key, const JsonValue& value, std::size_t depth);
  void add_item(const JsonValue& value, bool nested);
  void read_tensor(const JsonValue& value, Item& item);
  void read_scalar(const JsonValue& value, Item& item);
  const ItemForm* stored_form();

  std::string path_;
  bool null_is_nan_;
  bool saw_checksum_ = false;
  std::shared_ptr<ItemForms> forms_ = std::make_shared<ItemForms>();
  std::unordered_map<std::string, const ItemForm*> form_by_key_;
  // Of the entry at hand.
  std::string_view name_;
  JsonValue whole_;
  // Reused from item to item, for their memory.
  Entry entry_;
  ItemForm form_;
  std::string key_;
};

}  // namespace ascendtool::dump
