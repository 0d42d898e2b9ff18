#pragma once

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "model/attribute_filter.h"
#include "model/encoding/message_reader.h"

namespace ascendtool::model {

/// Reads the entries of GE's attribute maps, plain or compressed.
///
/// CANN 7 compresses them: a key that starts with a zero byte is an index into a list of names, and for some
/// names a number is an index into a list of strings. Both lists are attributes of the model.
class GeAttributeReader {
 public:
  /// The keys of the model's attributes that the constructor needs.
  static AttributeKeys table_keys();

  GeAttributeReader(AttributeKeys keys, Attributes of_model, std::string path);
  GeAttributeReader(const GeAttributeReader&) = delete;
  GeAttributeReader& operator=(const GeAttributeReader&) = delete;

  /// The reader is at an entry of a map. Safe on any thread. Throws a FileError.
  void read_entry(MessageReader& reader, AttributeCollector& collector);

 private:
  struct Key : KeyMatch {
    bool has_coded_strings = false;
  };

  Key look_up(std::string_view written) const;
  void decode_strings(Attribute& attribute);

  AttributeKeys keys_;
  std::string path_;
  Attributes of_model_;
  std::span<const std::string> strings_;
  std::vector<Key> coded_keys_;
  std::atomic<std::uint64_t> decoded_bytes_ = 0;
};

}  // namespace ascendtool::model
